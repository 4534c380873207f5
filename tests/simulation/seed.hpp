#pragma once

#include <cstdint>
#include <string>

#include "simulation/platform/platform.hpp"

namespace crosstalk::sim {

struct Outcome {
  std::string failure;  // Empty if every check held. It begins with the name of the check.
  std::string trace;
  Reach reach;

  bool operator==(const Outcome&) const = default;
};

// The same seed gives the same outcome, with the same build. One at a time in a process.
Outcome run(std::uint64_t seed, bool keeps_trace = false);

// The failure, and the command that replays it.
std::string describe_failure(std::uint64_t seed, const Outcome& outcome);

}  // namespace crosstalk::sim
