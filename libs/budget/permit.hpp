#pragma once

#include <optional>
#include <string>

#include "budget/verdict.hpp"
#include "core/time.hpp"

namespace crosstalk::budget {

// The feed is confirmed twice a second. Below this, a healthy system would pause and resume.
constexpr Duration runway_min = 2s;
// Long enough to ride out a consumer's restart.
constexpr Duration runway_max = 15s;
// After this long without the controller, every permit has run out.
constexpr Duration silence_max = 5s;

// The controller ends a burst itself. A permit's own end, so much later, is for when it cannot.
constexpr Duration burst_grace = 100ms;

struct Permit {
  std::string campaign;
  Standing standing;
  // For how long it may spend, from the moment up to which the feed is complete. Whole seconds, so
  // that it seldom changes.
  Duration runway{};
  // Near a limit: for how long it may spend from now, should the controller say no more.
  std::optional<Duration> lasts;

  bool operator==(const Permit&) const = default;
};

}  // namespace crosstalk::budget
