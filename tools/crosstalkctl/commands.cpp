#include "commands.hpp"

namespace crosstalk::ctl {

const Commands& all_commands() {
  static const Commands all = [] {
    Commands joined;
    for (const Commands& group : {
             status_commands(),
             file_commands(),
             money_commands(),
             simulate_commands(),
             report_commands(),
             entry_commands(),
             count_commands(),
             bidder_commands(),
             adstxt_commands(),
             seller_commands(),
             crawl_commands(),
             moving_commands(),
             doctor_commands(),
             health_commands(),
             completion_commands(),
         }) {
      joined.insert(joined.end(), group.begin(), group.end());
    }
    return joined;
  }();
  return all;
}

}  // namespace crosstalk::ctl
