#include "elastic/sums.hpp"

namespace crosstalk::elastic {

Money total_of(const CreativeSums& creatives) {
  Money total;
  for (const auto& [creative, amount] : creatives) total += amount;
  return total;
}

Money total_of(const Sums& sums, const std::string& campaign) {
  const auto found = sums.find(campaign);
  return found == sums.end() ? Money{} : total_of(found->second);
}

Sums operator+(Sums sums, const Sums& more) {
  for (const auto& [campaign, creatives] : more) {
    for (const auto& [creative, amount] : creatives) sums[campaign][creative] += amount;
  }
  return sums;
}

Sums operator-(Sums sums, const Sums& less) {
  for (const auto& [campaign, creatives] : less) {
    for (const auto& [creative, amount] : creatives) sums[campaign][creative] += Money{} - amount;
  }
  return sums;
}

Sums greater_of(Sums one, const Sums& other) {
  for (const auto& [campaign, creatives] : other) {
    if (total_of(creatives) > total_of(one, campaign)) one[campaign] = creatives;
  }
  return one;
}

budget::Spend Reading::spend(const std::string& campaign) const {
  return {total_of(total, campaign), total_of(day, campaign), total_of(hour, campaign)};
}

std::vector<budget::Figure> Reading::figures() const {
  std::vector<budget::Figure> all;
  const auto add = [&all](const Sums& sums, budget::Span span, WallTime start) {
    for (const auto& [campaign, creatives] : sums) {
      for (const auto& [creative, amount] : creatives) {
        all.push_back({campaign, creative.id, creative.type, span, start, amount});
      }
    }
  };
  add(total, budget::Span::total, {});
  add(day, budget::Span::day, periods.day);
  add(hour, budget::Span::hour, periods.hour);
  return all;
}

}  // namespace crosstalk::elastic
