#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "fleet/orders.hpp"
#include "fleet/wanted.hpp"

namespace crosstalk::fleet {

using Campaigns = std::vector<std::shared_ptr<const campaign::Campaign>>;

// The wanted state of every campaign, from its rows, its budget, operators' orders and the time.
class Plan {
 public:
  using StandingOf = std::function<const budget::Standing&(const std::string& campaign)>;
  using OnChange = std::function<void(const std::string& campaign)>;

  Plan(const Orders& orders, StandingOf standing_of, OnChange on_change);

  // A campaign that has not changed should keep its pointer, and then costs nothing.
  void set_campaigns(Campaigns campaigns, WallTime now);
  // After its standing or an order about it has changed.
  void review(const std::string& id, WallTime now);
  void review_all(WallTime now);
  // Follows flight dates and day parts.
  void advance(WallTime now);

  const Campaigns& campaigns() const { return campaigns_; }
  // Both are null for an unknown campaign.
  const campaign::Campaign* find(const std::string& id) const;
  WantedPtr wanted(const std::string& id) const;
  // Of all that bidders should hold, which may be few of the campaigns.
  std::vector<std::string> wanted_ids() const;
  bool anything_may_spend() const { return spending_count_ > 0; }
  Situation situation(const campaign::Campaign& campaign, WallTime now) const;

 private:
  struct Entry {
    std::shared_ptr<const campaign::Campaign> campaign;
    WantedPtr wanted;
    WallTime bursts_end_at = WallTime::min();  // The maximum while it is between two.
    WallTime review_at = WallTime::max();
  };

  const Orders& orders_;
  StandingOf standing_of_;
  OnChange on_change_;
  Campaigns campaigns_;
  absl::flat_hash_map<std::string, Entry> entries_;
  int spending_count_ = 0;
  WallTime advanced_to_ = WallTime::min();
  WallTime next_review_ = WallTime::max();
};

}  // namespace crosstalk::fleet
