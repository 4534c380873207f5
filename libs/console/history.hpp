#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "budget/verdict.hpp"
#include "core/time.hpp"

namespace crosstalk::console {

// One account's figures over time, for charts. No decision rests on it, so it rounds.
class History {
 public:
  static constexpr Duration step = 5s;  // Points are kept at least this far apart.
  static constexpr Duration rate_window = 30s;

  // Past `size_max` points, the older ones are thinned, so the past grows coarser and none of it
  // is lost.
  void add(WallTime time, const budget::Outlay& outlay, std::size_t size_max);

  Money per_minute(WallTime now) const;
  std::size_t size() const { return points_.size(); }
  // [[epoch seconds, total, daily, hourly, in flight, planned or null], ...]
  std::string json() const;

 private:
  struct Point {
    double total = 0;
    std::uint32_t second = 0;
    float daily = 0;
    float hourly = 0;
    float in_flight = 0;
    float planned = 0;  // Negative without a plan.
  };

  void thin();

  std::vector<Point> points_;
};

}  // namespace crosstalk::console
