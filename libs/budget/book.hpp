#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <map>
#include <string>
#include <vector>

#include "budget/account.hpp"
#include "budget/recent_spend.hpp"
#include "budget/records.hpp"
#include "budget/verdict.hpp"

namespace crosstalk::budget {

using CampaignIds = absl::flat_hash_set<std::string>;

// Outsiders choose the ids in a win. Past these numbers, new ones share wins::other_id.
struct IdCaps {
  std::size_t unknown_creatives = 100'000;  // That no manager has ever named.
  std::size_t exchanges = 1'000;            // Within a day.
};

enum class Scope { all_regions, own_region };

// The ledger as the controller holds it in memory: ahead of MySQL by the changes not yet taken.
class Book {
 public:
  Book(const Snapshot& stored, WallTime now, IdCaps caps = {}, Zone zone = {});
  Book(const Book&) = delete;

  Periods periods(WallTime now) const;

  wins::Position position(const wins::Partition& partition) const;
  // Books the batch if it starts at the partition's position, and says whether it did.
  bool take(const wins::Batch& batch, WallTime now);
  // After another region has counted the same bids, pixels or clicks: forgets those that are not
  // stored, and goes on from the stored positions.
  void resume_counts(const std::map<wins::Partition, wins::Position>& stored);
  // For the lines of an entry, which MySQL already has.
  void add_stored(const std::vector<wins::Line>& lines, WallTime now);
  void replace(const RegionSpend& elsewhere, WallTime now);
  // Gives the prices that were news.
  std::vector<wins::CreativePrice> note_prices(const CampaignTerms& terms);
  const wins::Prices& prices() const { return prices_; }

  Spend spend(const std::string& campaign, const Periods& now,
              Scope scope = Scope::all_regions) const;
  // What counts against a creative's limits: every win that may be its own.
  Spend spend(const std::string& campaign, const CreativeTerms& creative, const Periods& now,
              Scope scope = Scope::all_regions) const;
  // Of all campaigns, known or not.
  Spend platform_spend(const Periods& now, Scope scope = Scope::all_regions) const;
  bool has_other_regions() const { return regions_.size() > 1; }
  // For people, of all regions: each win counts for at most one creative.
  Spend report(const SpendQuery& query, const Periods& now) const;

  RecentSpend& recent() { return recent_; }
  const RecentSpend& recent() const { return recent_; }

  // The most that the campaign has lately spent in a second.
  Money pace(const std::string& campaign) const;
  // Call once a second, but only while the feed is fresh: silence is no sign of slowing down.
  void age_paces();

  // The campaigns whose spend or pace has changed since the last call.
  CampaignIds take_touched() { return std::exchange(touched_, {}); }

  std::size_t unstored_count() const { return changes_.size(); }
  Changes take_changes() { return std::exchange(changes_, {}); }

 private:
  using Accounts = absl::flat_hash_map<std::string, CampaignAccount>;
  struct Pace {
    Money peak;
    Money this_second;
  };

  void add_own(const wins::Line& line, const Periods& now);
  void add(wins::Line line, WallTime time);
  void add_counts(wins::Line line, WallTime time);
  void cap_ids(wins::LineKey& key, const Periods& now);
  // Calls `visit` with the campaign's account in each region.
  template <typename Visit>
  void for_each_account(const std::string& campaign, Scope scope, Visit visit) const;

  IdCaps caps_;
  Zone zone_;
  mutable Periods periods_;  // The last that were asked for.
  std::map<wins::Partition, wins::Position> positions_;
  wins::Prices prices_;
  std::map<std::string, Accounts> regions_;
  Accounts& own_ = regions_[""];
  Account own_sum_;
  Account sum_elsewhere_;
  absl::flat_hash_set<std::pair<std::string, std::string>> unknown_creatives_;
  absl::flat_hash_map<std::string, WallTime> exchanges_;  // With the hour when last seen.
  WallTime exchanges_pruned_at_;
  absl::flat_hash_map<std::string, Pace> paces_;
  RecentSpend recent_;
  CampaignIds touched_;
  Changes changes_;
};

}  // namespace crosstalk::budget
