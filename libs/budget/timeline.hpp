#pragma once

#include <vector>

#include "budget/delays.hpp"

namespace crosstalk::budget {

// Estimates are floating point, with money in nanos and times in seconds. Nothing of them is
// booked.
constexpr double seconds(Duration time) { return static_cast<double>(time.count()) / 1000; }

struct Activity {
  double bids = 0;
  double live = 0;  // Seconds in which it was allowed to bid.
  double wins = 0;  // These two count when the notice came.
  double spend = 0;

  Activity& operator+=(const Activity& other) {
    return *this = {bids + other.bids, live + other.live, wins + other.wins, spend + other.spend};
  }
};

// What leads to spend: bids or, where those cannot be seen, time.
using Cause = double Activity::*;

// What one unit of a cause brings in the end.
struct Yield {
  double spend = 0;  // Lately, if that is clearly more than usual.
  double usual_wins = 0;
  double price = 0;  // The mean of a win.
  double wins_seen = 0;
};

// One creative's activity, in stretches that grow with their age: about sixty, at any rate of bids.
struct Timeline {
  struct Stretch {
    WallTime start;
    WallTime end;
    Activity activity;
  };
  std::vector<Stretch> stretches;

  void add(WallTime start, WallTime end, const Activity& activity);
  // What came before `fresh_since` is kept apart, and dropped once none of it is in flight.
  void compact(WallTime now, WallTime fresh_since);

  // How much of the cause has had its notices by `time`, counting none later than `age_max`.
  double noticed(Cause cause, const Delays& delays, WallTime time,
                 Duration age_max = flight::horizon) const;
  // And how much has not.
  double in_flight(Cause cause, const Delays& delays, WallTime time) const;
  // From the notices between the two times.
  Yield yield(Cause cause, const Delays& delays, WallTime since, WallTime until) const;
  // The stretches that start at `time` or later, as one.
  Stretch since(WallTime time) const;
};

}  // namespace crosstalk::budget
