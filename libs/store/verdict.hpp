#pragma once

#include <array>
#include <string_view>

namespace crosstalk::store {

// What became of a message. All but the first withhold it.
enum class Verdict {
  relayed,
  keep_alive,
  bad_frames,
  bad_topic,
  bad_operation,
  bad_command,
  protected_key,
  not_a_counter,
  not_lease_holder,
  lease_lapsed,
};

inline constexpr auto verdict_names = std::to_array<std::string_view>({
    "relayed",
    "keep_alive",
    "bad_frames",
    "bad_topic",
    "bad_operation",
    "bad_command",
    "protected_key",
    "not_a_counter",
    "not_lease_holder",
    "lease_lapsed",
});

}  // namespace crosstalk::store
