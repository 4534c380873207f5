#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace crosstalk::store {

struct CheckedCommand {
  std::string id;
  // It can set a stopped bidder going: a start, an add, a delete or a renewal of the deadman key.
  bool may_start_bidding = false;
  // It makes bidders delete the deadman key.
  bool is_manager_shutdown = false;
};

// Nothing if a stock bidder's command listener might not survive the body.
std::optional<CheckedCommand> check_command(std::string_view body);

}  // namespace crosstalk::store
