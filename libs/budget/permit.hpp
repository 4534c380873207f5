#pragma once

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

struct Permit {
  std::string campaign;
  Standing standing;
  // For how long it may spend, from the moment up to which the feed is complete. Whole seconds, so
  // that it seldom changes.
  Duration runway{};

  bool operator==(const Permit&) const = default;
};

}  // namespace crosstalk::budget
