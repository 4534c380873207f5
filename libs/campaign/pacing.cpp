#include "campaign/pacing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.hpp"

namespace crosstalk::campaign {
namespace {

std::optional<std::string> paced_limit(const Campaign& campaign) {
  const auto& [total, daily, hourly] = campaign.limits;
  if (daily) return fmt::format("daily limit of {} over the day", daily->text());
  if (total && campaign.schedule.start != WallTime::min() &&
      campaign.schedule.end != WallTime::max()) {
    return fmt::format("total budget of {} over the campaign's dates", total->text());
  }
  if (hourly) return fmt::format("hourly limit of {} over the hour", hourly->text());
  return std::nullopt;
}

}  // namespace

std::optional<Pacing> parse_pacing(std::string_view name) {
  const auto* const found = std::ranges::find(pacing_names, lower_case(trim(name)));
  if (found == pacing_names.end()) return std::nullopt;
  return static_cast<Pacing>(found - pacing_names.begin());
}

std::string describe_pacing(const Campaign& campaign) {
  if (campaign.pacing == Pacing::fast) return "It spends as fast as it can.";
  const auto limit = paced_limit(campaign);
  if (!limit) {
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
  std::string text =
      fmt::format("It spreads the {}, {}.", *limit,
                  campaign.pacing == Pacing::even ? "evenly" : "in step with traffic");
  if (unpaced.empty()) return text;
  return fmt::format("{} Creatives with deals are not paced: {}.", text, fmt::join(unpaced, ", "));
}

}  // namespace crosstalk::campaign
