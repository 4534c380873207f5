#pragma once

#include <absl/container/btree_set.h>
#include <absl/container/node_hash_map.h>

#include <string>
#include <vector>

#include "budget/case.hpp"

namespace crosstalk::budget {

// What holds for all campaigns together.
struct Policy {
  std::optional<Money> platform_daily_cap;
  Timing timing;
  std::int64_t pacing_commands_per_s_max = 200;  // To each bidder.
};

// One manager's terms, and the permits that it was last given.
class Judge {
 public:
  explicit Judge(Policy policy = {}) : policy_{policy} {}

  void set(CampaignTerms terms);
  void remove(const std::string& campaign);
  // Their spend or outlook has changed.
  void touch(const CampaignIds& campaigns);
  // Something else has, which calls for a new decision however far the limits are.
  void disturb(const CampaignIds& campaigns);

  // Judges what may have changed, which after a new hour is everything, and gives the permits that
  // differ from the last ones. With `all`, it gives every permit.
  std::vector<Permit> review(const Evidence& evidence, Now now, bool all = false);
  // When to review next, if nothing is touched before.
  std::optional<SteadyTime> next_review() const;

  // Near the platform's cap: when everything must stop, should the controller say no more.
  std::optional<SteadyTime> all_end_at() const { return platform_.all_shut_at(); }
  // Says whether that is news. A standby's decisions tell the forecasts nothing.
  bool set_steers(bool steers) { return std::exchange(surroundings_.steers, steers) != steers; }

  Forecast forecast(const SpendQuery& query, const Evidence& evidence, Now now) const;

  template <typename Visit>
  void for_each_terms(Visit visit) const {
    for (const auto& [campaign, held] : cases_) visit(held.facts.terms());
  }

 private:
  struct Held {
    Case facts;
    Permit permit;
    SteadyTime judged_at;
    double exposure = 0;  // Billed and bid, when it was judged.
  };

  static double exposure_of(const std::string& campaign, const Evidence& evidence, Now now);
  bool can_wait(const Held& held, const Evidence& evidence, Now now) const;
  void judge(Held& held, const Evidence& evidence, Now now);
  // Says whether the platform's verdicts have changed.
  bool judge_platform(const Evidence& evidence, Now now);

  Policy policy_;
  absl::node_hash_map<std::string, Held> cases_;
  CampaignIds touched_;
  CampaignIds due_;
  CampaignIds changed_;
  std::vector<std::string> reworded_;  // Whose old limits may hold slices.
  absl::btree_set<std::pair<SteadyTime, std::string>> timers_;
  Periods reviewed_in_;
  std::int64_t paced_creatives_ = 0;

  Guard platform_;
  Outlook platform_outlook_;
  SteadyTime platform_summed_at_;
  Case::Surroundings surroundings_;
};

}  // namespace crosstalk::budget
