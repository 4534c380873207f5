#pragma once

#include <absl/time/time.h>

#include <optional>
#include <string>

#include "core/time.hpp"

// Times as text, in UTC.
namespace crosstalk::utc {

// Any other format of absl::FormatTime will do too.
constexpr const char* iso_seconds = "%E4Y-%m-%dT%H:%M:%SZ";
constexpr const char* iso_milliseconds = "%E4Y-%m-%dT%H:%M:%E3SZ";
constexpr const char* sql_seconds = "%E4Y-%m-%d %H:%M:%S";

inline std::string text(WallTime time, const std::string& format) {
  return absl::FormatTime(format, absl::FromUnixMillis(epoch_ms(time)), absl::UTCTimeZone());
}

// RFC 3339, with any offset. Unlike Abseil, it does not take "infinite-past" for a time.
inline std::optional<WallTime> parse(const std::string& text) {
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, text, &time, nullptr)) return std::nullopt;
  const WallTime parsed = from_epoch_ms(absl::ToUnixMillis(time));
  if (parsed == WallTime::min() || parsed == WallTime::max()) return std::nullopt;
  return parsed;
}

constexpr WallTime month_start(WallTime time) {
  const std::chrono::year_month_day date{std::chrono::floor<std::chrono::days>(time)};
  return std::chrono::sys_days{date.year() / date.month() / 1};
}

}  // namespace crosstalk::utc
