#pragma once

#include <optional>

#include "budget/outlook.hpp"

namespace crosstalk::budget {

struct Timing {
  Duration on_min = 25ms;
  Duration off_min = 1s;
};

// The earlier of a time and another, if there is one.
void keep_earlier(std::optional<SteadyTime>& earliest, std::optional<SteadyTime> other);

// Lands spend on a limit in steps: it shuts while what is in flight could fill the limit, and opens
// again for a part of what the notices leave.
class Valve {
 public:
  // `left` is the limit less what is billed or missing. `latency` is how long bidders take to stop.
  void step(double left, const Outlook& outlook, Duration latency, Timing timing, SteadyTime now);
  // For a new limit, which should not wait out a pause.
  void forget_pause() { changed_at_.reset(); }

  bool is_open() const { return is_open_; }
  // When it will have to shut, at the present rate.
  std::optional<SteadyTime> shuts_at() const { return shuts_at_; }
  // When to step again, even without news. An open valve needs no timer while nothing bids.
  std::optional<SteadyTime> due_at(bool any_bids) const {
    return is_open_ && !any_bids ? std::nullopt : due_at_;
  }

 private:
  bool is_open_ = false;
  std::optional<SteadyTime> changed_at_;
  std::optional<SteadyTime> shuts_at_;
  std::optional<SteadyTime> due_at_;
};

}  // namespace crosstalk::budget
