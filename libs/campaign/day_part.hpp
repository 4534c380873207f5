#pragma once

#include <optional>

#include "campaign/row.hpp"

namespace crosstalk::campaign {

// The hours in which a campaign may run. Nothing means all of them.
std::optional<HoursOfTheWeek> read_day_part(const Row& campaign);

}  // namespace crosstalk::campaign
