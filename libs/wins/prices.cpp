#include "wins/prices.hpp"

#include <algorithm>
#include <utility>

namespace crosstalk::wins {

bool Prices::set(const CreativePrice& price) {
  std::vector<Entry>& entries = campaigns_[price.campaign];
  for (Entry& entry : entries) {
    if (entry.creative == price.creative && entry.type == price.type) {
      return std::exchange(entry.highest, price.highest) != price.highest;
    }
  }
  entries.push_back({price.creative, price.type, price.highest});
  return true;
}

std::optional<Money> Prices::highest(std::string_view campaign, std::string_view creative) const {
  std::optional<Money> highest;
  for (const Entry& entry : entries_of(campaign)) {
    if (entry.creative == creative) highest = std::max(highest.value_or(Money{}), entry.highest);
  }
  return highest;
}

std::size_t Prices::count(std::string_view campaign, std::string_view creative) const {
  return std::ranges::count(entries_of(campaign), creative, &Entry::creative);
}

AdType Prices::type_of(std::string_view campaign, std::string_view creative) const {
  if (count(campaign, creative) != 1) return AdType::unknown;
  return std::ranges::find(entries_of(campaign), creative, &Entry::creative)->type;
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

const std::vector<Prices::Entry>& Prices::entries_of(std::string_view campaign) const {
  static const std::vector<Entry> none;
  const auto found = campaigns_.find(absl::string_view{campaign.data(), campaign.size()});
  return found == campaigns_.end() ? none : found->second;
}

}  // namespace crosstalk::wins
