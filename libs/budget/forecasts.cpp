#include "budget/forecasts.hpp"

namespace crosstalk::budget {

void Forecasts::restore(CreativeKnowledge stored, WallTime now) {
  campaigns_[stored.campaign].creatives.insert_or_assign(
      stored.creative, Forecaster{std::move(stored.knowledge), now});
  touched_.insert(stored.campaign);
}

void Forecasts::add(const flight::Sighting& sighting, const wins::Prices& prices,
                    WallTime sent_at) {
  Forecaster* found = forecaster(sighting.campaign, sighting.creative, prices, sent_at);
  if (found == nullptr) return;
  double bids = 0;
  for (const flight::Cohort& cohort : sighting.cohorts) {
    found->add_bids(static_cast<double>(cohort.bids), sent_at - cohort.age);
    last_heard_at_ = std::max(last_heard_at_, sent_at - cohort.age);
    bids += static_cast<double>(cohort.bids);
  }
  for (const flight::Passage& passage : sighting.passages) found->add(passage, sent_at);
  campaigns_[sighting.campaign].exposure += bids * nanos(found->knowledge().highest_price);
}

void Forecasts::add(const wins::Line& line, const wins::Prices& prices, WallTime now) {
  // A backlog from hours ago says nothing about what is in flight.
  if (line.key.hour + 2h < now) return;
  if (Forecaster* found = forecaster(line.key.campaign, line.key.creative, prices, now)) {
    found->add_wins(static_cast<double>(line.tally.wins), line.tally.spend, now);
    last_heard_at_ = now;
  }
}

void Forecasts::learn(const View& view) {
  for (auto& [id, campaign] : campaigns_) {
    for (auto& [creative, forecaster] : campaign.creatives) {
      if (forecaster.learn(view)) touched_.insert(id);
    }
    std::erase_if(campaign.creatives, [&view](const auto& entry) {
      const Knowledge& known = entry.second.knowledge();
      return known.active_at + knowledge_kept_for < view.now && known.loss.missing.total == Money{};
    });
  }
  absl::erase_if(campaigns_, [](const auto& entry) { return entry.second.creatives.empty(); });
}

void Forecasts::shift(Duration step) {
  last_heard_at_ += step;
  for (auto& [id, campaign] : campaigns_) {
    for (auto& [creative, forecaster] : campaign.creatives) forecaster.shift(step);
    unstored_.insert(id);
  }
}

Money Forecasts::release(const std::string& campaign, WallTime now) {
  Money released;
  if (Campaign* found = find(campaign)) {
    for (auto& [id, forecaster] : found->creatives) released += forecaster.release(now);
    found->exposure += nanos(released);
    touched_.insert(campaign);
    unstored_.insert(campaign);
  }
  return released;
}

Forecasts::Campaign* Forecasts::find(const std::string& campaign) {
  const auto found = campaigns_.find(campaign);
  return found == campaigns_.end() ? nullptr : &found->second;
}

std::vector<CreativeKnowledge> Forecasts::take_unstored(bool all, std::size_t campaigns_max) {
  if (all) {
    for (const auto& [id, campaign] : campaigns_) unstored_.insert(id);
  }
  std::vector<CreativeKnowledge> unstored;
  for (auto id = unstored_.begin(); id != unstored_.end() && campaigns_max > 0; --campaigns_max) {
    if (const Campaign* campaign = find(*id)) {
      for (const auto& [creative, forecaster] : campaign->creatives) {
        unstored.push_back({*id, creative, forecaster.knowledge()});
      }
    }
    unstored_.erase(id++);
  }
  return unstored;
}

Forecaster* Forecasts::forecaster(const std::string& campaign, const std::string& creative,
                                  const wins::Prices& prices, WallTime now) {
  const std::optional<Money> price = prices.highest(campaign, creative);
  if (!price) return nullptr;
  auto& creatives = campaigns_[campaign].creatives;
  auto found = creatives.find(creative);
  if (found == creatives.end()) found = creatives.emplace(creative, Forecaster{{}, now}).first;
  found->second.set_price(*price, now);
  touched_.insert(campaign);
  unstored_.insert(campaign);
  return &found->second;
}

}  // namespace crosstalk::budget
