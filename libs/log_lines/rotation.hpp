#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/time.hpp"

namespace crosstalk::log_lines {

// When a file is closed and another begun. Zero is never.
struct Rotation {
  Duration interval{};
  std::int64_t size_max = 0;

  bool rotates() const { return interval > 0ms || size_max > 0; }
  // Periods are aligned to the epoch, so that days start at midnight UTC.
  WallTime period_start(WallTime time) const;
  WallTime period_end(WallTime time) const;
};

// A whole number above zero and one of ms (or x), s, m, h and d. "none" is zero.
std::optional<Duration> parse_interval(std::string_view text);

// The counter goes before the first dot of the file's own name. Zero changes nothing.
std::string with_counter(std::string_view path, std::uint64_t counter);

}  // namespace crosstalk::log_lines
