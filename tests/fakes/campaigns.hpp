#pragma once

#include <memory>
#include <string>
#include <vector>

#include "campaign/campaign.hpp"

// Campaigns with no more in them than a FakeBidder reads.
namespace crosstalk::fleet {

Money cpm(const char* text);
campaign::Creative banner(const std::string& id, const char* price);
campaign::Creative video(const std::string& id, const char* price);
campaign::Creative with_deals(campaign::Creative creative);
campaign::Campaign runnable(const std::string& id, std::vector<campaign::Creative> creatives);
// With its id and name in its JSON.
std::shared_ptr<const campaign::Campaign> compiled(campaign::Campaign campaign);

}  // namespace crosstalk::fleet
