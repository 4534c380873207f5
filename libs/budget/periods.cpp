#include "budget/periods.hpp"

namespace crosstalk::budget {

using std::chrono::days;

Periods Periods::at(WallTime time, const Zone& zone) {
  const reports::Day today = zone.day_of(time);
  const WallTime hour = std::chrono::floor<std::chrono::hours>(time);
  return {zone.start_of(today), hour, zone.start_of(today + 1), hour + 1h};
}

WallTime Periods::day_of(WallTime other_hour) const {
  if (other_hour < day) return {};
  return other_hour < day_end ? day : day_end + std::chrono::floor<days>(other_hour - day_end);
}

}  // namespace crosstalk::budget
