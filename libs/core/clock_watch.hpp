#pragma once

#include <optional>
#include <utility>

#include "core/time.hpp"

namespace crosstalk {

// Notices when the wall clock is set.
class ClockWatch {
 public:
  // By how much it has jumped since the last call, if that is over a second.
  std::optional<Duration> step(Now now) {
    const Duration lead = now.wall.time_since_epoch() - now.steady.time_since_epoch();
    const Duration jump = lead - std::exchange(lead_, lead).value_or(lead);
    return std::chrono::abs(jump) > 1s ? std::optional{jump} : std::nullopt;
  }

 private:
  std::optional<Duration> lead_;
};

}  // namespace crosstalk
