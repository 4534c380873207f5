#include "daemon/bid_max.hpp"

namespace crosstalk {

std::optional<Money> read_bid_max(Config& config) {
  constexpr std::string_view key = "budget.bid_max_cpm";
  const std::string text = config.limit(key);
  const auto price = Money::parse_cpm(text);
  if (price > Money{}) return price;
  if (!text.empty()) {
    config.reject(key,
                  "is \"" + text +
                      "\", but must be a CPM above 0, such as 25. Leave it out to allow any bid.");
  }
  return std::nullopt;
}

}  // namespace crosstalk
