#pragma once

#include <fmt/core.h>

#include <random>
#include <string>

namespace crosstalk {

// 16 hexadecimal digits that no other process, and no other run of this one, will choose.
inline std::string random_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

}  // namespace crosstalk
