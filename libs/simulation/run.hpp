#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "simulation/scenario.hpp"

namespace crosstalk::simulation {

enum class Contender { crosstalk, poll, stop, linkedin };
constexpr std::array<std::string_view, 4> contender_names{"Crosstalk", "Poll each minute",
                                                          "Stop at budget", "LinkedIn's 10% rule"};

// Amounts are shares of the budget, as the exchange counts them: when the auction is won.
struct Outcome {
  struct Point {
    Duration time;
    double spent;
  };

  double spent = 0;
  // The root mean square of each 15 minutes' distance from the plan, over the plan's mean. Zero for
  // a campaign that is not paced.
  double slot_error = 0;
  Duration time_live{};
  std::int64_t commands = 0;
  std::vector<Point> curve;  // With a point for about each 0.2% of the budget.
};

Outcome run(const Scenario& scenario, Contender contender);

}  // namespace crosstalk::simulation
