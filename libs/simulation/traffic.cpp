#include "simulation/traffic.hpp"

#include <algorithm>

#include "simulation/dice.hpp"

namespace crosstalk::simulation {
namespace {

constexpr double requests_per_cell = 16;
// As in iPinYou's logs: one interval in 20 has four times the traffic of the last, prices vary by
// 0.8 of their mean, and the bid is 3.3 times that mean.
constexpr double burst_spread = 0.6;
constexpr double price_spread = 0.85;
constexpr double price_median = 0.745;
constexpr double bid_over_mean = 3.3;
constexpr double deviations_to_99th = 2.326;
constexpr Duration stall_length = 1min;

constexpr std::uint64_t market_stream = 1ULL << 62;
constexpr std::uint64_t burst_streams = 1ULL << 61;
constexpr std::uint64_t thinning_streams = 1ULL << 60;

Money in_means(double means) {
  return Money::from_nanos(std::llround(means * static_cast<double>(mean_price.nanos())));
}

}  // namespace

Traffic::Traffic(const Scenario& scenario)
    : scenario_{scenario},
      win_rate_{Dice{scenario.seed, market_stream}.log_uniform(0.05, 0.5) *
                (1 - scenario.notices.never_billed)},
      requests_per_ms_{scenario.impressions / win_rate_ /
                       static_cast<double>(scenario.gone_in.count())},
      cell_length_{std::clamp<Duration>(
          Duration{std::llround(requests_per_cell / requests_per_ms_)}, 1ms, 1min)},
      burst_length_{std::clamp<Duration>(scenario.gone_in / 20, 1s, 5min)},
      bid_price_{in_means(scenario.recording ? scenario.recording->prices.back() : bid_over_mean)} {
}

const std::vector<Request>& Traffic::between(Duration from, Duration to, double share) {
  found_.clear();
  // Dense traffic is thinned by the cell, which saves drawing what nobody bids on.
  const bool is_dense = cell_length_ < 100ms;
  for (std::int64_t cell = from / cell_length_; cell * cell_length_ < to; ++cell) {
    if (is_dense && share < 1 && Dice{scenario_.seed, thinning_streams + cell}.share() > share)
      continue;
    if (cell != cell_) draw_cell(cell);
    const auto first = std::ranges::lower_bound(of_cell_, from, {}, &Request::time);
    found_.insert(found_.end(), first,
                  std::ranges::lower_bound(first, of_cell_.end(), to, {}, &Request::time));
  }
  if (!is_dense && share < 1) {
    std::erase_if(found_,
                  [share](const Request& request) { return Dice{request.id}.share() > share; });
  }
  return found_;
}

double Traffic::daily_rhythm(Duration time) {
  return 1 - 0.5 * std::sin(2 * std::numbers::pi * (time / std::chrono::duration<double>{24h}));
}

void Traffic::draw_cell(std::int64_t cell) {
  cell_ = cell;
  of_cell_.clear();
  const Duration start = cell * cell_length_;
  const double rate = requests_per_ms_ * burst(start) * daily_rhythm(start);
  const Profile& notices = scenario_.notices;
  const auto median = static_cast<double>(notices.median.count());
  const double delay_spread =
      std::log(static_cast<double>(notices.percentile_99.count()) / median) / deviations_to_99th;
  const Duration stall = scenario_.gone_in * 3 / 4;
  const bool is_doubled = scenario_.win_rate_doubles && start >= scenario_.gone_in / 2;

  Dice dice{scenario_.seed, static_cast<std::uint64_t>(cell)};
  double offset = 0;
  while (rate > 0 &&
         (offset -= std::log(dice.share()) / rate) < static_cast<double>(cell_length_.count())) {
    Request& request = of_cell_.emplace_back(
        Request{dice.bits(), start + Duration{static_cast<std::int64_t>(offset)}});
    if (dice.share() > win_rate_ * (is_doubled ? 2 : 1)) continue;
    const Recording* recording = scenario_.recording.get();
    request.price =
        in_means(recording != nullptr
                     ? recording->prices[dice.bits() % recording->prices.size()]
                     : std::min(price_median * dice.log_normal(price_spread), bid_over_mean));
    Duration noticed_at =
        request.time + Duration{std::llround(median * dice.log_normal(delay_spread))};
    if (notices.held_share > 0 && dice.share() <= notices.held_share) noticed_at += 5min;
    if (scenario_.notices_stall && noticed_at >= stall)
      noticed_at = std::max(noticed_at, stall + stall_length);
    request.noticed_at = noticed_at;
  }
}

double Traffic::burst(Duration time) const {
  const auto interval = static_cast<std::uint64_t>(time / burst_length_);
  if (const Recording* recording = scenario_.recording.get()) {
    return recording
        ->rates[(scenario_.seed % recording->rates.size() + interval) % recording->rates.size()];
  }
  return Dice{scenario_.seed, burst_streams + interval}.log_normal(burst_spread) /
         std::exp(burst_spread * burst_spread / 2);
}

}  // namespace crosstalk::simulation
