#include <filesystem>

#include "call.hpp"
#include "commands.hpp"
#include "daemon/file.hpp"

namespace crosstalk::manager {
namespace {

// No settings are in it, so no secret can be.
api::Json state_of(const Parts& parts) {
  api::Json campaigns = api::Json::array();
  for (const auto& campaign : parts.plan.campaigns()) {
    const fleet::WantedPtr wanted = parts.plan.wanted(campaign->id);
    api::Json prices = api::Json::array();
    for (const auto& price : wanted ? wanted->prices : campaign::Prices{}) {
      prices.push_back(price ? api::cpm(*price) : api::Json{});
    }
    campaigns.push_back({{"id", campaign->id},
                         {"reason", obstacles_to(parts.situation(*campaign)).text()},
                         {"wanted_prices", std::move(prices)},
                         {"weights", parts.orders.weights(campaign->id).value_or("")}});
  }
  return {{"timestamp", epoch_ms(read_clocks().wall)},
          {"problems", parts.steering.problems()},
          {"all_bidders_stopped", parts.orders.is_stopped("")},
          {"lists", parts.orders.lists()},
          {"bidders", describe_bidders(parts, "")},
          {"campaigns", std::move(campaigns)}};
}

// Always the same file, so that dumps cannot fill the disk.
class Dumper {
 public:
  Dumper(const Parts& parts, const std::string& file)
      : parts_{parts}, file_{std::filesystem::absolute(file)} {}

  void dump(const CallPtr& call) {
    if (std::exchange(busy_, true)) throw api::Failure{"A dump is being written already"};
    worker_.post([this, call, state = state_of(parts_)] {
      std::string fault;
      try {
        replace_file(file_, api::dump(state) + '\n');
      } catch (const std::system_error& failure) {
        fault = failure.what();
      }
      parts_.loop.post([this, call, fault] {
        busy_ = false;
        call->reply["message"] = "Dumped " + file_;
        fault.empty() ? call->succeed() : call->fail(fault);
      });
    });
  }

 private:
  Parts parts_;
  std::string file_;
  bool busy_ = false;
  Worker worker_;
};

}  // namespace

void add_dump_command(ApiRoute& api, const Parts& parts, const Settings& settings) {
  api.add("Dump#", {},
          std::bind_front(&Dumper::dump, std::make_shared<Dumper>(parts, settings.dump_file)));
}

}  // namespace crosstalk::manager
