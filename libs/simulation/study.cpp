#include "simulation/study.hpp"

#include <algorithm>

#include "simulation/dice.hpp"

namespace crosstalk::simulation {

Scenario Study::campaign(std::uint64_t index) const {
  Scenario scenario = base;
  Dice dice{base.seed + index};
  scenario.seed = dice.bits();
  scenario.impressions = std::round(dice.log_uniform(base.impressions, impressions_max));
  scenario.gone_in = Duration{std::llround(dice.log_uniform(
      static_cast<double>(base.gone_in.count()), static_cast<double>(gone_in_max.count())))};
  scenario.notices = notices.at((base.seed + index) % notices.size());
  return scenario;
}

Summary summarise(std::span<const Outcome> outcomes) {
  const auto count = static_cast<double>(outcomes.size());
  Summary summary;
  std::vector<double> overs;
  for (const Outcome& outcome : outcomes) {
    const double under = std::max(0.0, 1 - outcome.spent);
    summary.over_mean += overs.emplace_back(std::max(0.0, outcome.spent - 1)) / count;
    summary.under_mean += under / count;
    summary.under_max = std::max(summary.under_max, under);
    summary.slot_error += outcome.slot_error / count;
    summary.time_live += outcome.time_live;
    summary.commands += static_cast<double>(outcome.commands) / count;
  }
  summary.time_live /= std::ssize(outcomes);
  std::ranges::sort(overs);
  summary.over_99th = overs.at((overs.size() * 99 + 99) / 100 - 1);
  summary.over_max = overs.back();
  return summary;
}

}  // namespace crosstalk::simulation
