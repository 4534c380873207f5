#pragma once

#include "campaign/json.hpp"
#include "campaign/node.hpp"
#include "campaign/row.hpp"

// What a banner or a video shows, and the slots that can show it.
namespace crosstalk::campaign {

void add_banner_content(const Row& row, JsonObject& creative, Nodes& nodes);
void add_video_content(const Row& row, JsonObject& creative);

}  // namespace crosstalk::campaign
