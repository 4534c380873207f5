#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "budget/verdict.hpp"

// Where Crosstalk would act otherwise than the RTB4FREE system that it runs beside.
namespace crosstalk::differences {

struct Difference {
  std::string campaign;
  std::string source;  // What ours was set beside.
  std::string subject;
  std::string ours;
  std::string theirs;

  bool operator==(const Difference&) const = default;
};

using Differences = std::vector<Difference>;

struct Ours {
  std::string json;    // At its configured prices. Empty if it has none.
  std::string reason;  // Why it would not bid. Empty if it would.
};

using Campaigns = std::map<std::string, Ours>;  // By id.

// `list` is the value of `users-database`. The Java keeps campaigns there that do not run, so one
// that only it has is no difference. Throws std::runtime_error if it is not a list of campaigns.
Differences from_list(const Campaigns& ours, std::string_view list);

Differences from_bidder(const Campaigns& ours, const std::string& bidder,
                        const std::set<std::string>& bids_on);

// Leaves out what is within the rounding of an index that holds prices as floats.
Differences from_index(const std::string& campaign, const budget::Spend& ours,
                       const budget::Spend& theirs);

}  // namespace crosstalk::differences
