#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "reports/calendar.hpp"

namespace crosstalk::reports {

enum class Period { whole, day, hour };

struct Dimension {
  bool grouped = false;
  std::set<std::string> only;  // Empty selects all.

  bool is_used() const { return grouped || !only.empty(); }
};

struct Query {
  Dimension advertiser;  // In lower case, as is `exchange`.
  Dimension campaign;
  Dimension creative;
  Dimension exchange;
  Period period = Period::whole;
  Zone zone;
  std::optional<Day> first_day;
  std::optional<Day> last_day;
  bool as_csv = false;

  // From a URL's query. Throws a Refusal.
  static Query parse(std::string_view text, WallTime now);

  bool needs_campaigns() const {
    return advertiser.is_used() || campaign.is_used() || creative.is_used();
  }
};

}  // namespace crosstalk::reports
