#pragma once

#include <string>
#include <vector>

#include "ad_groups/bank.hpp"
#include "audit/audit.hpp"
#include "election/fence.hpp"
#include "ledger/gaps.hpp"

// One region's hold on its ad groups. It is apart from that on campaigns, so neither waits for the
// other. Calls block, and throw mysql::Error when MySQL fails.
namespace crosstalk::ledger {

struct AdGroupClaim {
  std::string region;
  std::int64_t epoch = 0;
  std::int64_t revision = 0;
  election::Fence fence;
  bool has_open_gap = false;  // As of the last call.
};

struct AdGroupParcel {
  ad_groups::Records changes;
  std::vector<audit::Entry> trail;
  Gaps gaps;
};

// Creates or upgrades the tables, and reads them. Throws if the claim's fence does not hold.
ad_groups::Records claim_ad_groups(mysql::Connection& connection, AdGroupClaim& claim,
                                   WallTime day_start);

// False if the claim no longer holds. After an error, call it again with the same parcel: it first
// reads whether that was stored.
bool store_ad_groups(mysql::Connection& connection, AdGroupClaim& claim,
                     const AdGroupParcel& parcel);

}  // namespace crosstalk::ledger
