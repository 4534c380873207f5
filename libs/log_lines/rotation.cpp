#include "log_lines/rotation.hpp"

#include <algorithm>
#include <map>

#include "core/text.hpp"

namespace crosstalk::log_lines {

WallTime Rotation::period_start(WallTime time) const {
  return interval > 0ms ? time - time.time_since_epoch() % interval : WallTime{};
}

WallTime Rotation::period_end(WallTime time) const {
  return interval > 0ms ? period_start(time) + interval : WallTime::max();
}

std::optional<Duration> parse_interval(std::string_view text) {
  static const std::map<std::string, Duration> units{{"ms", 1ms}, {"x", 1ms}, {"s", 1s},
                                                     {"m", 1min}, {"h", 1h},  {"d", 24h}};
  text = trim(text);
  if (equal_ignoring_case(text, "none")) return 0ms;
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto count = parse_number<std::int32_t>(text.substr(0, digits));
  const std::string_view name = trim(text.substr(digits));
  const auto unit = units.find(lower_case(name));
  // RTBkit's M is a month.
  if (count.value_or(0) == 0 || unit == units.end() || name == "M") return std::nullopt;
  return *count * unit->second;
}

std::string with_counter(std::string_view path, std::uint64_t counter) {
  std::string numbered{path};
  if (counter == 0) return numbered;
  const std::size_t dot = std::min(path.find('.', path.rfind('/') + 1), path.size());
  return numbered.insert(dot, "." + std::to_string(counter));
}

}  // namespace crosstalk::log_lines
