#include "budget/judge.hpp"

#include <utility>

namespace crosstalk::budget {
namespace {

// A campaign with traffic is touched each second, and judged then even if it is far from its
// limits.
constexpr Duration decision_age_max = 500ms;
// Stopping the platform takes a command for every creative, so it needs longer and happens seldom.
constexpr Duration platform_stop_latency = 250ms;
constexpr Timing platform_timing{.on_min = 100ms, .off_min = 5s};
constexpr Duration platform_summing_period = 50ms;

std::int64_t paced_creatives_of(const CampaignTerms& terms) {
  return terms.pacing == Pacing::fast ? 0 : std::ssize(terms.creatives);
}

}  // namespace

void Judge::set(CampaignTerms terms) {
  due_.insert(terms.id);
  Held& held = cases_[terms.id];
  if (held.facts.terms().is_shared) reworded_.push_back(terms.id);
  paced_creatives_ += paced_creatives_of(terms) - paced_creatives_of(held.facts.terms());
  held.permit = {};
  held.facts.set(std::move(terms));
}

void Judge::remove(const std::string& campaign) {
  const auto removed = cases_.extract(campaign);
  if (!removed) return;
  const Case& facts = removed.mapped().facts;
  paced_creatives_ -= paced_creatives_of(facts.terms());
  if (facts.terms().is_shared) reworded_.push_back(campaign);
  if (const auto due = facts.due_at()) timers_.erase({*due, campaign});
}

void Judge::touch(const CampaignIds& campaigns) {
  for (const std::string& campaign : campaigns) {
    if (cases_.contains(campaign)) touched_.insert(campaign);
  }
}

void Judge::disturb(const CampaignIds& campaigns) {
  due_.insert(campaigns.begin(), campaigns.end());
}

std::vector<Permit> Judge::review(const Evidence& evidence, Now now, bool all) {
  for (const std::string& campaign : std::exchange(reworded_, {})) {
    if (evidence.slices != nullptr) evidence.slices->give_up(campaign);
  }
  surroundings_.timing = policy_.timing;
  surroundings_.frame_min = 2000ms * paced_creatives_ / policy_.pacing_commands_per_s_max;

  const Periods periods = evidence.book.periods(now.wall);
  const bool is_new_hour = std::exchange(reviewed_in_, periods) != periods;
  for (const auto& [due_at, campaign] : timers_) {
    if (due_at > now.steady) break;
    due_.insert(campaign);
  }
  for (const std::string& campaign : touched_) {
    const auto found = cases_.find(campaign);
    if (found != cases_.end() && !can_wait(found->second, evidence, now)) due_.insert(campaign);
  }
  for (const std::string& campaign : due_) {
    if (const auto found = cases_.find(campaign); found != cases_.end())
      judge(found->second, evidence, now);
  }
  if (judge_platform(evidence, now) || is_new_hour || all) {
    for (auto& [campaign, held] : cases_) judge(held, evidence, now);
  }
  touched_.clear();
  due_.clear();

  std::vector<Permit> permits;
  if (all) {
    for (const auto& [campaign, held] : cases_) permits.push_back(held.permit);
  } else {
    for (const std::string& campaign : changed_) permits.push_back(cases_.at(campaign).permit);
  }
  changed_.clear();
  return permits;
}

std::optional<SteadyTime> Judge::next_review() const {
  std::optional<SteadyTime> next =
      policy_.platform_daily_cap ? platform_.due_at(true) : std::nullopt;
  if (!timers_.empty()) keep_earlier(next, timers_.begin()->first);
  return next;
}

Forecast Judge::forecast(const SpendQuery& query, const Evidence& evidence, Now now) const {
  if (!query.campaign.empty()) {
    const auto found = cases_.find(query.campaign);
    return found == cases_.end() ? Forecast{} : found->second.facts.forecast(query, evidence, now);
  }
  Outlook sum;
  for (const auto& [campaign, held] : cases_) sum.add(held.facts.outlook());
  const Periods periods = evidence.book.periods(now.wall);
  return {money_of(sum.in_flight), money_of(sum.margin()), sum.missing.total,
          expected_end({.daily = policy_.platform_daily_cap}, evidence.book.platform_spend(periods),
                       sum, periods, now.wall)};
}

double Judge::exposure_of(const std::string& campaign, const Evidence& evidence, Now now) {
  const Forecasts::Campaign* traffic = evidence.forecasts.find(campaign);
  return nanos(evidence.book.spend(campaign, evidence.book.periods(now.wall)).total) +
         (traffic != nullptr ? traffic->exposure : 0);
}

// Most campaigns are far from their limits, and need not be judged for every win.
bool Judge::can_wait(const Held& held, const Evidence& evidence, Now now) const {
  if (now.steady >= held.judged_at + decision_age_max) return false;
  const Standing& standing = held.permit.standing;
  if (standing.campaign.reason != Reason::run || !standing.stopped_creatives.empty()) return false;
  double slack = held.facts.slack();
  if (policy_.platform_daily_cap) {
    slack = std::min(slack, platform_.headroom() / 4 / static_cast<double>(cases_.size()));
  }
  return exposure_of(held.facts.terms().id, evidence, now) - held.exposure < slack;
}

void Judge::judge(Held& held, const Evidence& evidence, Now now) {
  const std::string& campaign = held.facts.terms().id;
  if (const auto due = held.facts.due_at()) timers_.erase({*due, campaign});
  Permit permit = held.facts.decide(evidence, surroundings_, now);
  if (const auto due = held.facts.due_at()) timers_.emplace(*due, campaign);
  held.judged_at = now.steady;
  held.exposure = exposure_of(campaign, evidence, now);
  // A burst's end counts from when the permit is received, so the same words are news again.
  if (permit != held.permit || permit.lasts) changed_.insert(campaign);
  held.permit = std::move(permit);
}

bool Judge::judge_platform(const Evidence& evidence, Now now) {
  if (!policy_.platform_daily_cap) return false;
  if (now.steady >= platform_summed_at_ + platform_summing_period ||
      now.steady >= platform_.due_at(true).value_or(SteadyTime::max())) {
    platform_summed_at_ = now.steady;
    platform_outlook_ = {.stop_latency = platform_stop_latency};
    for (const auto& [campaign, held] : cases_) {
      const Reason reason = held.permit.standing.campaign.reason;
      const bool is_held_back = reason != Reason::run && reason != Reason::platform_cap_committed;
      platform_outlook_.add(is_held_back ? held.facts.outlook().stopped() : held.facts.outlook());
    }
  }
  const Periods periods = evidence.book.periods(now.wall);
  const Limits cap{.daily = policy_.platform_daily_cap};
  platform_.step({cap,
                  evidence.book.platform_spend(periods),
                  platform_outlook_,
                  periods,
                  platform_timing,
                  true,
                  evidence.book.has_other_regions() ? evidence.slices : nullptr,
                  {},
                  evidence.book.platform_spend(periods, Scope::own_region)},
                 now.steady);

  bool changed = false;
  for (const bool has_deals : {false, true}) {
    Verdict verdict = platform_.verdict(has_deals);
    if (verdict.reason != Reason::run) verdict.reason = Reason::platform_cap_committed;
    Verdict& held = has_deals ? surroundings_.deals : surroundings_.prices;
    if (held.reason == verdict.reason) continue;
    held = verdict;
    changed = true;
  }
  return changed;
}

}  // namespace crosstalk::budget
