#pragma once

#include <chrono>
#include <cstdint>

namespace crosstalk {

using namespace std::chrono_literals;

using Duration = std::chrono::milliseconds;
// For budget periods, flight dates and anything another machine reads.
using WallTime = std::chrono::sys_time<Duration>;
// For time-outs, which must not move when somebody sets the clock.
using SteadyTime = std::chrono::time_point<std::chrono::steady_clock, Duration>;

// One reading of both clocks. Pure code is handed one and never reads a clock itself.
struct Now {
  WallTime wall;
  SteadyTime steady;
};

constexpr WallTime from_epoch_ms(std::int64_t ms) { return WallTime{Duration{ms}}; }
constexpr std::int64_t epoch_ms(WallTime time) { return time.time_since_epoch().count(); }

}  // namespace crosstalk
