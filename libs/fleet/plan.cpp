#include "fleet/plan.hpp"

#include <algorithm>
#include <utility>

namespace crosstalk::fleet {
namespace {

constexpr Duration burst_length_max = 30s;

int spends(const WantedPtr& wanted) { return wanted && wanted->may_spend ? 1 : 0; }

}  // namespace

Plan::Plan(const Orders& orders, StandingOf standing_of, OnChange on_change)
    : orders_{orders}, standing_of_{std::move(standing_of)}, on_change_{std::move(on_change)} {}

void Plan::set_campaigns(Campaigns campaigns, WallTime now) {
  campaigns_ = std::move(campaigns);
  auto previous = std::exchange(entries_, {});
  entries_.reserve(campaigns_.size());
  std::vector<std::string> changed;
  for (const auto& campaign : campaigns_) {
    Entry& entry = entries_[campaign->id];
    if (auto kept = previous.extract(campaign->id)) entry = std::move(kept.mapped());
    if (std::exchange(entry.campaign, campaign) != campaign) changed.push_back(campaign->id);
  }
  for (const std::string& id : changed) review(id, now);
  for (const auto& [id, gone] : previous) {
    spending_count_ -= spends(gone.wanted);
    on_change_(id);
  }
}

void Plan::review(const std::string& id, WallTime now) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) return;
  Entry& entry = found->second;
  const Situation present = situation(*entry.campaign, now);
  // Whole seconds, since advance() passes over all campaigns at each time that is due.
  const WallTime latest_end = std::chrono::ceil<std::chrono::seconds>(now + burst_length_max);
  entry.bursts_end_at = is_between_bursts(present.standing)
                            ? WallTime::max()
                            : std::min(entry.bursts_end_at, latest_end);
  const Past past{entry.wanted.get(), now < entry.bursts_end_at};
  entry.review_at = next_change(*entry.campaign, now);
  if (past.is_in_bursts) entry.review_at = std::min(entry.review_at, entry.bursts_end_at);
  next_review_ = std::min(next_review_, entry.review_at);
  WantedPtr wanted = want(entry.campaign, present, orders_.weights(id), past);
  if (wanted && entry.wanted ? *wanted == *entry.wanted : wanted == entry.wanted) return;
  spending_count_ += spends(wanted) - spends(entry.wanted);
  entry.wanted = std::move(wanted);
  on_change_(id);
}

void Plan::review_all(WallTime now) {
  for (const auto& campaign : campaigns_) review(campaign->id, now);
}

void Plan::advance(WallTime now) {
  const bool clock_was_set_back = now < std::exchange(advanced_to_, now);
  if (clock_was_set_back) return review_all(now);
  if (now < next_review_) return;
  next_review_ = WallTime::max();
  for (const auto& [id, entry] : entries_) {
    if (entry.review_at <= now) review(id, now);
    next_review_ = std::min(next_review_, entry.review_at);
  }
}

const campaign::Campaign* Plan::find(const std::string& id) const {
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : found->second.campaign.get();
}

WantedPtr Plan::wanted(const std::string& id) const {
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : found->second.wanted;
}

std::vector<std::string> Plan::wanted_ids() const {
  std::vector<std::string> ids;
  for (const auto& [id, entry] : entries_) {
    if (entry.wanted) ids.push_back(id);
  }
  return ids;
}

Situation Plan::situation(const campaign::Campaign& campaign, WallTime now) const {
  return {campaign, standing_of_(campaign.id), orders_.is_deleted(campaign.id), now};
}

}  // namespace crosstalk::fleet
