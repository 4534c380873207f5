#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/money.hpp"
#include "core/terms.hpp"
#include "core/time.hpp"

namespace crosstalk::campaign {

// Both ends belong to it.
struct Flight {
  WallTime start = WallTime::min();
  WallTime end = WallTime::max();

  bool contains(WallTime time) const { return start <= time && time <= end; }
  Flight within(const Flight& other) const {
    return {std::max(start, other.start), std::min(end, other.end)};
  }
  bool operator==(const Flight&) const = default;
};

// Comma-separated JSON nodes. Copies share their bytes, since one target's domain list can be
// megabytes long and belong to thousands of campaigns.
class SharedNodes {
 public:
  SharedNodes() = default;
  explicit SharedNodes(std::string json)
      : json_{std::make_shared<const std::string>(std::move(json))} {}

  std::string_view json() const { return json_ ? *json_ : std::string_view{}; }
  bool operator==(const SharedNodes& other) const {
    return json_ == other.json_ || json() == other.json();
  }

 private:
  std::shared_ptr<const std::string> json_;
};

struct Creative {
  std::string id;  // The bidder's `impid`.
  CreativeKind kind = CreativeKind::banner;
  Money price;          // Per impression, as configured.
  Money highest_price;  // Of `price` and its deals' prices.
  bool has_deals = false;
  bool is_adx = false;
  bool active = true;  // False if the optional `status` column keeps it from bidding.
  Limits limits;
  Flight flight;
  std::vector<SharedNodes> attributes;
  std::string json_members;  // All but `price` and `attributes`, without the braces.

  bool operator==(const Creative&) const = default;
};

struct Campaign {
  std::string id;  // The bidder's `adId`.
  std::string name;
  bool runnable = false;
  bool has_target = false;
  // Why it cannot be read, each naming its row. With any, it must not run.
  std::vector<std::string> problems;
  Limits limits;
  Pacing pacing = Pacing::fast;
  Schedule schedule;                // Its dates are its own within its target's.
  bool is_shared = false;           // It runs in other regions too.
  std::vector<Creative> creatives;  // Banners by id, then videos by id.
  std::vector<SharedNodes> attributes;
  std::string json_members;  // All but `isAdx`, `attributes` and `creatives`.

  Flight flight() const { return {schedule.start, schedule.end}; }
  bool operator==(const Campaign&) const = default;
};

// One price for each creative of a campaign, in order. An empty one leaves that creative out.
using Prices = std::vector<std::optional<Money>>;

Prices configured_prices(const Campaign& campaign);

// The campaign as a bidder loads it: compact JSON in UTF-8. Equal input gives equal bytes.
std::string to_json(const Campaign& campaign, const Prices& prices);

CampaignTerms terms_of(const Campaign& campaign);

}  // namespace crosstalk::campaign
