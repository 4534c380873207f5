#include "fleet/lists.hpp"

#include <algorithm>

namespace crosstalk::fleet {
namespace {

using protocol::Response;
using protocol::Verb;

constexpr Duration load_patience = 2min;
constexpr Duration stock_period = 2s;

std::string receipt_key(const std::string& list) { return "list " + list; }

}  // namespace

void Lists::load(SteadyTime now) {
  for (const auto& [list, order] : parts_.orders.lists()) {
    if (loading_) return;
    if (is_loaded(list, order) || !retries_.is_due(order, now)) continue;
    loading_ = true;
    parts_.requests.ask(
        {.verb = Verb::load_list, .target = Orders::instruction_of(order)}, now + load_patience,
        [this, key = receipt_key(list), order = order, now](const Response* answer) {
          loading_ = false;
          take_stock_at_ = now;
          if (answer == nullptr || !answer->ok) return retries_.failed(order, now);
          retries_.forget(order);
          parts_.memory.set(parts_.section, key, order);
        });
  }
}

void Lists::take_stock(SteadyTime now) {
  if (now < take_stock_at_ || !parts_.holdings.needs_lists()) return;
  take_stock_at_ = now + stock_period;
  parts_.requests.ask({.verb = Verb::list_lists}, take_stock_at_, [this](const Response* answer) {
    if (answer != nullptr) parts_.holdings.adopt_lists(answer->listed());
  });
}

bool Lists::are_pending() const {
  return std::ranges::any_of(parts_.orders.lists(), [this](const auto& entry) {
    return !is_loaded(entry.first, entry.second) && !retries_.has_failed(entry.second);
  });
}

bool Lists::is_loaded(const std::string& list, const std::string& order) const {
  return parts_.memory.get(parts_.section, receipt_key(list)) == order;
}

}  // namespace crosstalk::fleet
