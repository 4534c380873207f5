#pragma once

#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "budget/book.hpp"
#include "budget/forecaster.hpp"

namespace crosstalk::budget {

// Without traffic for so long, a creative starts anew, unless it has missing spend.
constexpr Duration knowledge_kept_for = 24h * 30;

struct CreativeKnowledge {
  std::string campaign;
  std::string creative;
  Knowledge knowledge;
};

// A forecaster for each configured creative that has had a bid or a win. Creatives with one id
// share one, since bids and wins do not tell them apart reliably.
class Forecasts {
 public:
  struct Campaign {
    std::map<std::string, Forecaster> creatives;
    double exposure = 0;  // Only grows: by the most that each bid can cost.
  };

  void restore(CreativeKnowledge stored, WallTime now);
  void add(const flight::Sighting& sighting, const wins::Prices& prices, WallTime sent_at);
  void add(const wins::Line& line, const wins::Prices& prices, WallTime now);
  // Call once a second.
  void learn(const View& view);
  void shift(Duration step);
  // Gives what had been charged for notices that seemed lost.
  Money release(const std::string& campaign, WallTime now);

  // Null if it has had no traffic.
  Campaign* find(const std::string& campaign);
  const absl::node_hash_map<std::string, Campaign>& campaigns() const { return campaigns_; }

  // Of the latest bid or win of any campaign.
  WallTime last_heard_at() const { return last_heard_at_; }

  // The campaigns whose outlook has changed since the last call.
  CampaignIds take_touched() { return std::exchange(touched_, {}); }
  // What has been learnt since the last call, or with `all`, ever. What is past
  // `campaigns_max` is left for the next call.
  std::vector<CreativeKnowledge> take_unstored(bool all = false,
                                               std::size_t campaigns_max = SIZE_MAX);

 private:
  Forecaster* forecaster(const std::string& campaign, const std::string& creative,
                         const wins::Prices& prices, WallTime now);

  absl::node_hash_map<std::string, Campaign> campaigns_;
  WallTime last_heard_at_;
  CampaignIds touched_;
  CampaignIds unstored_;
};

}  // namespace crosstalk::budget
