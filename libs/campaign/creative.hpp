#pragma once

#include <vector>

#include "campaign/campaign.hpp"
#include "campaign/compile.hpp"
#include "campaign/frequency_cap.hpp"
#include "campaign/row.hpp"
#include "campaign/rules.hpp"
#include "campaign/target.hpp"

namespace crosstalk::campaign {

// What is wrong with a price, to follow its name. Nothing if it is allowed.
std::optional<std::string> objection_to(Money price, std::optional<Money> bid_max);

// Reads the rows of `banners`, or those of `banner_videos`.
class Creatives {
 public:
  Creatives(CreativeKind kind, const Tables& tables, const Site& site, Targets& targets,
            Rules& rules);

  // Appends a campaign's creatives by id, and adds their caps to `cap`. Their problems become the
  // campaign's.
  void add_all(const Row& campaign, std::vector<Creative>& creatives, FrequencyCap& cap);

 private:
  Creative read(const Row& row, const Row& campaign);

  CreativeKind kind_;
  std::optional<Money> bid_max_;
  Source source_;
  Index by_campaign_;
  RuleLinks links_;
  Source exchange_attributes_;
  Index exchange_attributes_by_creative_;
  Targets& targets_;
  Rules& rules_;
  NodePool own_nodes_;
};

}  // namespace crosstalk::campaign
