#pragma once

#include "campaign/json.hpp"
#include "campaign/row.hpp"

namespace crosstalk::campaign {

// Adds `w` and `h`, or `dimensions`, or nothing for a creative that fits any size.
void add_size(const Row& row, Column width, Column height, JsonObject& creative);

}  // namespace crosstalk::campaign
