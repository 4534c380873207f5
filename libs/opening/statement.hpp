#pragma once

#include <map>
#include <string>
#include <string_view>

#include "elastic/sums.hpp"

namespace crosstalk::opening {

struct CampaignStatement {
  budget::Spend whole;
  std::map<elastic::Creative, budget::Spend> creatives;
};

using Statement = std::map<std::string, CampaignStatement>;  // By campaign.

// From a CSV file. A row without a creative is its campaign's whole spend, which is otherwise the
// sum of its creatives'. Throws csv::Unreadable.
Statement read_statement(std::string_view csv);

}  // namespace crosstalk::opening
