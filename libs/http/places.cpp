#include "http/places.hpp"

#include <string_view>
#include <unordered_map>
#include <utility>

namespace crosstalk::http {

bool Places::take(Holder& newcomer, Clock::time_point now) {
  constexpr std::chrono::seconds grace{1};
  if (holders_.size() >= count_) {
    std::unordered_map<std::string_view, std::size_t> held;
    for (const Holder* holder : holders_) ++held[holder->address()];

    Holder* worst = nullptr;
    std::pair<std::size_t, Clock::duration> worst_claim;
    for (Holder* holder : holders_) {
      const auto since = holder->awaited_since();
      if (!since) continue;
      const std::pair claim{held[holder->address()], now - *since};
      const bool crowds = claim.first > held[newcomer.address()] + 1;
      const bool may_go = claim.second >= grace || (crowds && crowding_ == Crowding::evicted);
      if (!may_go || claim <= worst_claim) continue;
      worst = holder;
      worst_claim = claim;
    }
    if (worst == nullptr) return false;
    leave(*worst);
    worst->evict();
  }
  holders_.insert(&newcomer);
  return true;
}

}  // namespace crosstalk::http
