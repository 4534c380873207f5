#pragma once

#include <algorithm>
#include <cmath>

namespace crosstalk::budget {

// Bids per second of the time in which bidding was allowed, which pauses therefore do not dilute.
struct BidRate {
  template <int milliseconds>
  struct Average {
    static constexpr double memory = milliseconds / 1000.0;
    double bids = 0;
    double seconds = 0;

    void add(double new_bids, double new_seconds) {
      const double kept = std::exp(-new_seconds / memory);
      *this = {bids * kept + new_bids, seconds * kept + memory * (1 - kept)};
    }
    double rate() const { return bids / std::max(seconds, 0.05); }
  };

  Average<500> fast;
  Average<60'000> slow;

  double peak() const { return std::max(fast.rate(), slow.rate()); }
};

}  // namespace crosstalk::budget
