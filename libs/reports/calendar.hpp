#pragma once

#include <absl/time/civil_time.h>
#include <absl/time/time.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/time.hpp"

namespace crosstalk::reports {

// The request cannot be answered, and the message tells its sender why.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using Day = absl::CivilDay;

// Nothing if there is no such date between the years 1970 and 2999.
std::optional<Day> make_day(std::int64_t year, std::int64_t month, std::int64_t day);

// A time zone, as far as it lines up with the ledger's hours. Each call throws a Refusal for a
// moment at which the zone is not whole hours from UTC.
class Zone {
 public:
  Zone() = default;  // UTC.
  // A name such as Europe/Berlin, in any letter case, or an offset such as +02:00 or UTC-5.
  static Zone named(std::string_view text);

  const std::string& name() const { return name_; }
  Day day_of(WallTime time) const;
  WallTime start_of(Day day) const;
  // Such as 2026-10-25T02:00:00+01:00. The offset tells apart the hours that a clock shows twice.
  std::string text_of(WallTime time) const;

 private:
  absl::Time checked(WallTime time) const;

  std::string name_ = "UTC";
  absl::TimeZone rules_;
};

struct Days {
  Day first;
  Day last;
};

// 2026-03-01, a whole month as in 2026-03, `today` or `yesterday`. `what` names it in a refusal.
Days days_named(std::string_view text, Day today, std::string_view what);

}  // namespace crosstalk::reports
