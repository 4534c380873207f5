#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/time.hpp"

namespace crosstalk::windows {

// All that is stored of a partition. The sums are not: reading the partition again rebuilds them,
// since a record before `position` is in a sum exactly if its window is listed here, with a first
// offset that is not after the record's own.
struct Checkpoint {
  Duration size{};
  std::int64_t position = -1;  // The first offset not yet seen, or negative for the oldest.
  WallTime stream_time;
  std::map<WallTime, std::int64_t> first_offsets;  // Of each open window, by its start.

  // Where reading must start.
  std::int64_t replay_from() const;

  std::string text() const;
  // Nothing if the text is not one of ours. Throws if it is of a newer version, or damaged.
  static std::optional<Checkpoint> parse(std::string_view text);

  friend bool operator==(const Checkpoint&, const Checkpoint&) = default;
};

}  // namespace crosstalk::windows
