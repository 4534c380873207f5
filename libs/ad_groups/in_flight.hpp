#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/money.hpp"
#include "core/time.hpp"

namespace crosstalk::ad_groups {

// One group's insertions that are neither charged nor expired, and how many of them become
// impressions. An impression does not name its insertion, so it pays off the oldest reservations.
struct InFlight {
  // Insertions that expire together.
  struct Cohort {
    WallTime began_at;
    WallTime expires_at;
    std::int64_t insertions = 0;  // The gate's own. Others publish only amounts.
    Money reserved;               // What is left of it.
  };

  void reserve(Money amount, std::int64_t insertions, WallTime time, Duration expiry);
  void charge(Money amount, std::int64_t count, double set_rate, WallTime now);
  // Every impression up to `counted_until` must have been charged. Says whether any expired.
  bool expire(WallTime counted_until, double set_rate);
  void forget_rate();

  Money reserved() const;
  // Impressions for one insertion.
  double rate(double set_rate) const { return learnt_rate.value_or(set_rate); }
  double open_insertions() const;
  // Impressions still to come at that rate. After it has risen, they cost more than is reserved.
  double awaited(double set_rate) const;

  std::vector<Cohort> cohorts;  // The first to expire is first.
  std::optional<double> learnt_rate;
  // The evidence: the rate is at least impressions over all insertions, and at most impressions
  // over the expired ones.
  double expired_insertions = 0;
  double impressions = 0;
  WallTime last_impression_at;

 private:
  double highest_rate() const;
};

}  // namespace crosstalk::ad_groups
