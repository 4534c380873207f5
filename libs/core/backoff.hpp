#pragma once

#include <algorithm>
#include <utility>

#include "core/time.hpp"

namespace crosstalk {

// Waits that double after each failure, up to a ceiling.
class Backoff {
 public:
  constexpr Backoff(Duration first, Duration longest) : first_{first}, longest_{longest} {}

  constexpr Duration next() { return std::exchange(next_, std::min(next_ * 2, longest_)); }
  constexpr void reset() { next_ = first_; }

 private:
  Duration first_;
  Duration longest_;
  Duration next_ = first_;
};

}  // namespace crosstalk
