#pragma once

#include <optional>

#include "budget/periods.hpp"
#include "budget/timeline.hpp"
#include "budget/verdict.hpp"

namespace crosstalk::budget {

// The start of the time in which under a quarter of the wins came that its own bids must have
// brought, if there is one. Wins before `priced_at` are no guide, and those before `watched_since`
// may be absent from the timeline.
struct DroughtSearch {
  Duration known_age;
  WallTime priced_at;
  WallTime watched_since;
  WallTime until;
};
std::optional<WallTime> find_drought(const Timeline& timeline, const Delays& delays,
                                     const DroughtSearch& search);

// Notices can be lost while the exchange bills on. When wins fall far below what the bids should
// bring, the difference is charged as missing, until late notices or an operator clear it.
struct LossWatch {
  double expected_wins = 0;  // Lately: both fade.
  double seen_wins = 0;
  bool is_alarmed = false;

  Spend missing;
  Money missing_at_most;
  WallTime day;  // The periods of `missing`.
  WallTime hour;

  void raise_alarm(double lost_wins, double price, const Periods& now);
  // Takes the wins since the last call. Gives how many it presumes beyond those, or takes back.
  double compare(double expected, double seen, double price, const Periods& now);
  Spend missing_in(const Periods& now) const;

 private:
  void charge(Money amount, const Periods& now);
};

}  // namespace crosstalk::budget
