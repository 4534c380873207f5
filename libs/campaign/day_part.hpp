#pragma once

#include <bitset>
#include <optional>

#include "campaign/row.hpp"

namespace crosstalk::campaign {

// The hours in which a campaign may run, from Sunday 00:00 UTC. Nothing means all of them.
std::optional<std::bitset<168>> read_day_part(const Row& campaign);

}  // namespace crosstalk::campaign
