#pragma once

#include "budget/slices.hpp"
#include "budget/valve.hpp"

namespace crosstalk::budget {

// Holds one campaign, one creative or the platform to its limits.
class Guard {
 public:
  struct Facts {
    const Limits& limits;
    Spend billed;  // In all regions.
    const Outlook& outlook;
    Periods periods;
    Timing timing;
    bool has_deals;
    // For limits that are shared, and otherwise null.
    Slices* slices = nullptr;
    LimitKey key;
    Spend billed_here;
  };

  void step(const Facts& facts, SteadyTime now);
  void forget_pauses();

  // A creative with deals is taken out of the bidders to stop it, so it stops earlier and seldom.
  Verdict verdict(bool has_deals) const {
    return (has_deals ? deals_ : prices_).is_open() ? Verdict{Reason::run} : stop_;
  }
  bool is_spent() const { return is_spent_; }
  // To the nearest limit, after what is in flight and the margin. Infinite without limits.
  double headroom() const { return headroom_; }
  // When the first of its creatives will have to stop.
  std::optional<SteadyTime> shuts_at() const;
  std::optional<SteadyTime> all_shut_at() const { return prices_.shuts_at(); }
  std::optional<SteadyTime> due_at(bool any_bids) const;

 private:
  Valve prices_;
  Valve deals_;
  Verdict stop_;
  bool is_spent_ = false;
  double headroom_ = 0;
};

// When the nearest limit will be reached at the usual rate, unless its period ends first.
std::optional<WallTime> expected_end(const Limits& limits, const Spend& billed,
                                     const Outlook& outlook, const Periods& periods, WallTime now);

}  // namespace crosstalk::budget
