#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "campaign/campaign.hpp"
#include "fleet/obstacles.hpp"

namespace crosstalk::fleet {

// The prices of the creatives with one id. SetPrice makes them equal; only an add can split them.
struct Quote {
  Money banner;
  Money video;

  bool is_split() const { return banner != video; }
  bool is_zero() const { return *this == Quote{}; }
  bool operator==(const Quote&) const = default;
};

using Quotes = std::map<std::string, Quote>;  // By creative id.

// A campaign as every bidder should hold it now.
struct Wanted {
  std::shared_ptr<const campaign::Campaign> campaign;
  campaign::Prices prices;  // Zero while paused, and empty for a creative that is left out.
  Quotes quotes;            // The same prices, by creative id.
  std::optional<std::string> weights;  // Empty if no operator has ever set any.
  // A hash of the JSON at prices of zero: bidders need an add only when this changes.
  std::uint64_t shape = 0;
  std::set<std::string> blocklists;  // A bidder that lacks one must not hold the campaign.
  bool may_spend = false;
  bool worth_loading = false;  // If not, bidders that hold it keep it, and the others go without.

  const std::string& id() const { return campaign->id; }
  // For an add: at prices of zero, apart from split quotes.
  std::string json_to_load() const;
  bool loads_like(const Wanted& other) const;
  bool includes(const campaign::Creative& creative) const;
  bool leaves_out_deals() const;
  // Before any SetPrice: through a deal or a split quote.
  bool bids_once_loaded() const;

  bool operator==(const Wanted&) const = default;
};

using WantedPtr = std::shared_ptr<const Wanted>;

// What went before.
struct Past {
  const Wanted* wanted = nullptr;
  // Its budget is switching it off and on. An add is too slow for that, so creatives that share an
  // id take the lower of their prices.
  bool is_in_bursts = false;
};

// Null if no bidder should hold it. `situation` is that of `campaign`.
WantedPtr want(const std::shared_ptr<const campaign::Campaign>& campaign,
               const Situation& situation, const std::optional<std::string>& weights,
               const Past& past);

// The same on every machine and in every release, since it is stored.
std::uint64_t hash_of_split(const Quotes& quotes);

}  // namespace crosstalk::fleet
