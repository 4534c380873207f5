#include "uploads/settings.hpp"

#include <fmt/core.h>

#include "daemon/config.hpp"

namespace crosstalk::uploads {

Counting Counting::read(Config& config) {
  constexpr Duration year = 366 * 24h;
  Counting counting{
      .rules = {.size = config.milliseconds("counts.window_ms", 1h, 1ms, year),
                .grace = config.milliseconds("counts.grace_ms", 0ms, 0ms, year),
                // Names in local time are up to 14 hours ahead.
                .ahead_max = config.milliseconds("counts.ahead_max_ms", 24h, 0ms, 100 * year),
                .bytes_max = static_cast<std::size_t>(
                    config.integer("counts.open_bytes_max", 128 << 20, 1 << 20, 1LL << 40))},
      .input_topic = kafka::read_topic(config, "counts.input_topic", "input-topic"),
      .output_topic = kafka::read_topic(config, "counts.output_topic", "output-topic"),
      .partitions = static_cast<int>(config.integer("counts.partitions", 12, 1, 10'000))};
  if (std::string only = config.text("counts.user_agent"); !only.empty()) {
    counting.user_agent = std::move(only);
  }
  constexpr int grace_windows_max = windows::open_windows_max - 1;
  if (counting.rules.grace > grace_windows_max * counting.rules.size) {
    config.reject("counts.grace_ms",
                  fmt::format("must be at most {} times counts.window_ms.", grace_windows_max));
  }
  if (counting.input_topic == counting.output_topic) {
    config.reject("counts.output_topic", "must differ from counts.input_topic.");
  }
  return counting;
}

}  // namespace crosstalk::uploads
