#pragma once

#include "core/time.hpp"
#include "reports/calendar.hpp"

namespace crosstalk::budget {

using reports::Zone;

// The budget day and hour that hold a moment. A day has 23 or 25 hours when the clocks change.
struct Periods {
  WallTime day;
  WallTime hour;
  WallTime day_end;
  WallTime hour_end;

  static Periods at(WallTime time, const Zone& zone);
  // The day that an hour counts for: this one, a later one, or any earlier one.
  WallTime day_of(WallTime other_hour) const;
  bool operator==(const Periods&) const = default;
};

// Throws reports::Refusal unless the zone exists, and stays whole hours from UTC for years to come.
Zone budget_zone(std::string_view name, WallTime now);

}  // namespace crosstalk::budget
