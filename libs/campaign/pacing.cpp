#include "campaign/pacing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.hpp"

namespace crosstalk::campaign {

std::optional<Money> Limits::* paced_limit(const Campaign& campaign) {
  const auto& [total, daily, hourly] = campaign.limits;
  if (campaign.pacing == Pacing::fast) return nullptr;
  if (daily) return &Limits::daily;
  if (total && campaign.schedule.start != WallTime::min() &&
      campaign.schedule.end != WallTime::max()) {
    return &Limits::total;
  }
  return hourly ? &Limits::hourly : nullptr;
}

std::optional<Pacing> parse_pacing(std::string_view name) {
  const auto* const found = std::ranges::find(pacing_names, lower_case(trim(name)));
  if (found == pacing_names.end()) return std::nullopt;
  return static_cast<Pacing>(found - pacing_names.begin());
}

std::string describe_pacing(const Campaign& campaign) {
  if (campaign.pacing == Pacing::fast) return "It spends as fast as it can.";
  const auto limit = paced_limit(campaign);
  if (limit == nullptr) {
    return "There is nothing to pace: give it a daily or hourly limit, or a start and an end.";
  }
  std::vector<std::string> unpaced;
  for (const Creative& creative : campaign.creatives) {
    if (creative.has_deals)
      unpaced.push_back(fmt::format("{} {}", name_of(creative.kind), creative.id));
  }
  if (!unpaced.empty() && unpaced.size() == campaign.creatives.size()) {
    return "There is nothing to pace: every creative has deals, and those are not paced.";
  }
  const auto [name, period] = limit == &Limits::daily ? std::pair{"daily limit", "day"}
                              : limit == &Limits::total
                                  ? std::pair{"total budget", "campaign's dates"}
                                  : std::pair{"hourly limit", "hour"};
  std::string text = fmt::format(
      "It spreads the {} of {} over the {}, {}.", name, (campaign.limits.*limit).value().text(),
      period, campaign.pacing == Pacing::even ? "evenly" : "in step with traffic");
  if (unpaced.empty()) return text;
  return fmt::format("{} Creatives with deals are not paced: {}.", text, fmt::join(unpaced, ", "));
}

}  // namespace crosstalk::campaign
