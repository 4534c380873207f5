#pragma once

#include <cmath>

#include "budget/timeline.hpp"
#include "budget/verdict.hpp"

namespace crosstalk::budget {

constexpr double nanos(Money amount) { return static_cast<double>(amount.nanos()); }
// To the nearest nano, within the range that sums of money are safe in.
Money money_of(double nanos);

// A creative with deals is taken out of a bidder to stop it.
constexpr Duration deals_stop_latency_min = 1500ms;

// What some creatives will still cost, and how fast that grows while they bid.
struct Outlook {
  double in_flight = 0;
  double variance = 0;
  Spend missing;
  double unheard = 0;  // What bids would cost that were due while nothing reached Kafka.

  double burn = 0;  // Per second, at the higher of a fast and a slow average.
  double usual_burn = 0;
  double variance_burn = 0;
  double price = 0;  // The highest mean price of a win.
  Duration stop_latency{};
  Duration deals_stop_latency{};

  void add(const Outlook& other);
  // The same, for creatives that are stopped for a reason of their own.
  Outlook stopped() const { return {in_flight, variance, missing, unheard}; }

  double margin() const;
  // For how many seconds they can bid before what is in flight and its margin reach `left`.
  // Negative if they have.
  double seconds_until(double left) const;
};

}  // namespace crosstalk::budget
