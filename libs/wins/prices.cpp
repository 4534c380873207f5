#include "wins/prices.hpp"

#include <algorithm>
#include <utility>

namespace crosstalk::wins {

bool Prices::set(const CreativePrice& price) {
  std::vector<Entry>& entries = campaigns_[price.campaign];
  const auto namesakes = std::ranges::equal_range(entries, price.creative, {}, &Entry::creative);
  for (Entry& entry : namesakes) {
    if (entry.type == price.type)
      return std::exchange(entry.highest, price.highest) != price.highest;
  }
  entries.insert(namesakes.end(), {price.creative, price.type, price.highest});
  return true;
}

std::optional<Money> Prices::highest(std::string_view campaign, std::string_view creative) const {
  const std::span entries = entries_of(campaign, creative);
  if (entries.empty()) return std::nullopt;
  return std::ranges::max_element(entries, {}, &Entry::highest)->highest;
}

std::size_t Prices::count(std::string_view campaign, std::string_view creative) const {
  return entries_of(campaign, creative).size();
}

AdType Prices::type_of(std::string_view campaign, std::string_view creative) const {
  const std::span entries = entries_of(campaign, creative);
  return entries.size() == 1 ? entries.front().type : AdType::unknown;
}

std::vector<CreativePrice> Prices::all() const {
  std::vector<CreativePrice> all;
  for (const auto& [campaign, entries] : campaigns_) {
    for (const Entry& entry : entries) {
      all.push_back({campaign, entry.creative, entry.type, entry.highest});
    }
  }
  return all;
}

std::span<const Prices::Entry> Prices::entries_of(std::string_view campaign,
                                                  std::string_view creative) const {
  const auto found = campaigns_.find(absl::string_view{campaign.data(), campaign.size()});
  if (found == campaigns_.end()) return {};
  return std::ranges::equal_range(found->second, creative, {}, &Entry::creative);
}

}  // namespace crosstalk::wins
