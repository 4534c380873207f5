#include "budget/recent_spend.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>

namespace crosstalk::budget {
namespace {

constexpr std::size_t minutes_kept = 10;
constexpr Duration slice_length = 5s;

Rate rate_of(std::span<const Money> minutes) {
  while (!minutes.empty() && minutes.back() == Money{}) minutes = minutes.first(minutes.size() - 1);
  if (minutes.empty()) return {};
  const std::int64_t count = std::ssize(minutes);
  const Money mean = Money::from_nanos(std::reduce(minutes.begin(), minutes.end()).nanos() / count);
  double squares = 0;
  for (const Money minute : minutes) squares += std::pow((minute - mean).nanos(), 2);
  const double variance = count == 1 ? 0 : squares / static_cast<double>(count - 1);
  return {mean, Money::from_nanos(std::llround(std::sqrt(variance)))};
}

WallTime slice_at(WallTime time) { return time - time.time_since_epoch() % slice_length; }

}  // namespace

void RecentSpend::add(const wins::Line& line, WallTime now) {
  std::vector<Slice>& slices = campaigns_[line.key.campaign][{line.key.creative, line.key.type}];
  if (slices.empty() || slices.back().start < slice_at(now)) slices.push_back({slice_at(now)});
  slices.back().amount += line.tally.spend;
}

void RecentSpend::forget_old(WallTime now) {
  const auto is_old = [now](const Slice& slice) { return slice.start + minutes_kept * 1min < now; };
  for (auto& [campaign, creatives] : campaigns_) {
    for (auto& [creative, slices] : creatives) std::erase_if(slices, is_old);
    absl::erase_if(creatives, [](const auto& entry) { return entry.second.empty(); });
  }
  absl::erase_if(campaigns_, [](const auto& entry) { return entry.second.empty(); });
}

Rate RecentSpend::rate(const SpendQuery& query, WallTime now) const {
  std::array<Money, minutes_kept> minutes;  // The latest first.
  const auto add_campaign = [&](const Creatives& creatives) {
    for (const auto& [key, slices] : creatives) {
      if (!query.creative.empty() && key.first != query.creative) continue;
      if (query.kind && key.second != wins::AdType::unknown &&
          name_of(key.second) != name_of(*query.kind))
        continue;
      for (const Slice& slice : slices) {
        const std::size_t age = std::max(slice_at(now) - slice.start, 0ms) / 1min;
        if (age < minutes_kept) minutes.at(age) += slice.amount;
      }
    }
  };
  if (query.campaign.empty()) {
    for (const auto& [campaign, creatives] : campaigns_) add_campaign(creatives);
  } else if (const auto found = campaigns_.find(query.campaign); found != campaigns_.end()) {
    add_campaign(found->second);
  }
  return rate_of(minutes);
}

}  // namespace crosstalk::budget
