#include "budget/delays.hpp"

#include <cmath>
#include <numbers>
#include <utility>

namespace crosstalk::budget {
namespace {

using flight::bucket_count;

constexpr double wins_remembered = 2'000;  // For each bucket. Older evidence fades.
constexpr double wins_to_know = 10;
constexpr double assumed_wins = 2;  // The weight of the assumption against the evidence.

double slowest_share(Duration age) {
  constexpr double spread = 1.462;  // Of a log-normal whose 99th percentile is 30 medians.
  const double deviations = std::log(age / std::chrono::duration<double>{1min}) / spread;
  return std::erfc(-deviations / std::numbers::sqrt2) / 2;
}

std::array<double, bucket_count> slowest_shares(int halvings) {
  std::array<double, bucket_count> shares{};
  for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
    shares[bucket] = slowest_share(flight::end_of(bucket) * (1 << halvings));
  }
  return shares;
}

}  // namespace

void DelayEvidence::add(const flight::Passage& passage) {
  double& earlier = before.at(passage.bucket) += static_cast<double>(passage.noticed_before);
  double& later = within.at(passage.bucket) += static_cast<double>(passage.noticed_within);
  const double kept = std::min(1.0, wins_remembered / (earlier + later));
  earlier *= kept;
  later *= kept;
}

Duration DelayEvidence::known_age() const {
  for (std::size_t bucket = bucket_count; bucket-- > 0;) {
    if (before[bucket] + within[bucket] >= wins_to_know) return flight::end_of(bucket);
  }
  return {};
}

// Each bucket adds to the notices before it in the ratio that was seen, drawn towards the ratio at
// which the slowest traffic would go on from the last bucket.
Delays::Delays(const DelayEvidence& evidence) {
  static const Shares slowest = slowest_shares(0);
  Shares sums{slowest[0]};
  double lag = 1;  // The last bucket's notices, over what the slowest traffic has there.
  for (std::size_t bucket = 1; bucket < bucket_count; ++bucket) {
    const double slowest_step = slowest[bucket] - slowest[bucket - 1];
    const double assumed = lag * slowest_step / sums[bucket - 1];
    const double before = evidence.before[bucket];
    const double within = evidence.within[bucket];
    // A second wave of notices is believed at once.
    const double growth = std::max((within + assumed_wins) / (before + assumed_wins / assumed),
                                   within / (before + 1));
    sums[bucket] = sums[bucket - 1] * (1 + growth);
    lag = sums[bucket - 1] * growth / slowest_step;
  }
  set(sums);
}

Delays Delays::hastened(int halvings) {
  Delays delays;
  delays.set(slowest_shares(halvings));
  return delays;
}

double Delays::at_least_by(Duration age) const {
  const std::size_t bucket = std::min(flight::bucket_of(age), bucket_count);
  return bucket == 0 ? 0 : shares_[bucket - 1];
}

double Delays::at_most_by(Duration age) const {
  return shares_[std::min(flight::bucket_of(age), bucket_count - 1)];
}

void Delays::set(const Shares& sums) {
  double share = 0;
  Duration age{};
  for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
    shares_[bucket] = sums[bucket] / sums.back();
    const Duration length = flight::end_of(bucket) - std::exchange(age, flight::end_of(bucket));
    slopes_[bucket] = (shares_[bucket] - std::exchange(share, shares_[bucket])) /
                      static_cast<double>(length.count());
  }
}

}  // namespace crosstalk::budget
