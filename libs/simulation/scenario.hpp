#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "core/terms.hpp"

// One campaign in a made-up market, on a virtual clock.
namespace crosstalk::simulation {

// How win notices come. The delays are log-normal. None are published, so these are assumptions.
struct Profile {
  std::string_view name;
  Duration median;
  Duration percentile_99;
  double never_billed = 0;
  double held_share = 0;  // Of the notices, which come five minutes later still.
};

constexpr std::array<Profile, 5> profiles{{
    {"web", 1s, 30s, 0.05},
    {"in-app", 10s, 5min, 0.2},
    {"interstitial", 1min, 30min, 0.4},
    {"server", 50ms, 1s, 0},
    {"two-waves", 1s, 5s, 0.05, 0.2},  // Unlike anything that the controller assumes.
}};

// Real traffic's prices and bursts, each with a mean of 1.
struct Recording {
  std::vector<double> prices;
  std::vector<double> rates;  // Of each minute.

  // From a table of won impressions with their times and prices paid. Throws csv::Unreadable.
  static Recording read(std::string_view bytes);
};

struct Scenario {
  std::uint64_t seed = 1;
  double impressions = 10'000;  // That the budget buys.
  Duration gone_in = 1min;      // If nothing held it back.
  Profile notices = profiles[0];
  Pacing pacing = Pacing::fast;
  std::shared_ptr<const Recording> recording;  // Without one, traffic is generated.

  bool has_deals = false;  // Then a stop takes a second longer.
  bool shows_bids = true;
  bool notices_stall = false;     // For a minute, about when the budget would end.
  bool win_rate_doubles = false;  // Halfway through the budget.

  // A paced budget is for a day. Another is judged two hours after it should long be gone.
  Duration length() const { return pacing == Pacing::fast ? 2 * gone_in + 2h : 24h; }
};

// The mean price of a win. Results are shares of the budget, so its size does not matter.
constexpr Money mean_price = Money::from_nanos(1'000'000);

}  // namespace crosstalk::simulation
