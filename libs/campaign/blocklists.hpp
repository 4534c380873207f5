#pragma once

#include <set>
#include <string>

#include "campaign/campaign.hpp"

namespace crosstalk::campaign {

// The uploaded lists, such as "$sites", whose members it must not bid on. A bidder takes one that
// it lacks for an empty one.
std::set<std::string> blocklists_of(const Campaign& campaign);

}  // namespace crosstalk::campaign
