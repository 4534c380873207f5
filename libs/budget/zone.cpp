// For reading settings. It is apart from the rules, because it reads the system's zone database.
#include "budget/periods.hpp"

namespace crosstalk::budget {

using std::chrono::days;

Zone budget_zone(std::string_view name, WallTime now) {
  Zone zone = Zone::named(name);
  for (WallTime time = now; time < now + days{3650}; time += days{10}) zone.day_of(time);
  return zone;
}

}  // namespace crosstalk::budget
