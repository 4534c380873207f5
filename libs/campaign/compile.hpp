#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "campaign/campaign.hpp"
#include "core/table.hpp"

namespace crosstalk::campaign {

// The campaign manager's tables, whole. Columns are found by name.
struct Tables {
  Table campaigns;
  Table targets;
  Table banners;
  Table banner_videos;
  Table rtb_standards;
  Table campaigns_rtb_standards;
  Table banners_rtb_standards;
  Table banner_videos_rtb_standards;
  Table exchange_attributes;
  Table crosstalk_pacing;  // Ours. A campaign without a row there is not paced.
};

struct Site {
  std::string region;
  std::string owner;             // `rtbName` in the configuration.
  std::optional<Money> bid_max;  // Per impression.
};

// Whether a campaign's `regions` name this one.
bool serves(std::string_view regions, std::string_view region);

// Every campaign of the site's region, by id, whatever its status. A bad row only ever adds to
// the problems of the campaigns that use it. Throws std::runtime_error if a row that is in use
// lacks a column of the stock schema.
std::vector<Campaign> compile(const Tables& tables, const Site& site);
// The same, one at a time, for a caller that has most of them already.
void compile(const Tables& tables, const Site& site,
             const std::function<void(const Campaign&)>& take);

}  // namespace crosstalk::campaign
