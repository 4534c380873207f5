#pragma once

#include <span>
#include <string>

#include "simulation/run.hpp"

namespace crosstalk::simulation {

// Many campaigns, whose sizes and speeds are spread evenly on a logarithmic scale.
struct Study {
  Scenario base;
  double impressions_max = base.impressions;
  Duration gone_in_max = base.gone_in;
  std::vector<Profile> notices{base.notices};  // They take turns.

  // It depends on the sum of the base's seed and `index` alone.
  Scenario campaign(std::uint64_t index) const;
};

// Shares of the budget, and means over the campaigns.
struct Summary {
  double over_mean = 0;
  double over_99th = 0;
  double over_max = 0;
  double under_mean = 0;
  double under_max = 0;
  double slot_error = 0;
  Duration time_live{};
  double commands = 0;
};

// Of at least one outcome.
Summary summarise(std::span<const Outcome> outcomes);

// Spend against time, as SVG, for one campaign under each contender in order.
std::string chart(const Scenario& scenario, std::span<const Outcome> outcomes);

}  // namespace crosstalk::simulation
