#include "ad_groups/in_flight.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ad_groups/terms.hpp"

namespace crosstalk::ad_groups {
namespace {

constexpr int cohorts_per_expiry = 16;
constexpr double remembered_insertions_min = 10'000;
constexpr double surprise_min = 5;  // Impressions. A smaller difference proves nothing.
constexpr double fall_max = 10;     // A learnt rate is at least the set one over this.

// How far the impressions of so many insertions can stray by chance.
double chance(double insertions, double rate) {
  return surprise_min + 3 * std::sqrt(insertions * rate * (1 - rate));
}

}  // namespace

void InFlight::reserve(Money amount, std::int64_t insertions, WallTime time, Duration expiry) {
  auto cohort = std::ranges::lower_bound(cohorts, time + expiry, {}, &Cohort::expires_at);
  const WallTime latest = time + expiry + expiry / cohorts_per_expiry;
  if (cohort == cohorts.end() || cohort->expires_at > latest) {
    cohort = cohorts.insert(cohort, {time, latest});
  }
  cohort->insertions += insertions;
  cohort->reserved += std::min(amount, amount_max - reserved());
}

void InFlight::charge(Money amount, std::int64_t count, double set_rate, WallTime now) {
  for (Cohort& cohort : cohorts) {
    const Money paid = std::min(amount, cohort.reserved);
    cohort.reserved = cohort.reserved - paid;
    amount = amount - paid;
  }
  last_impression_at = now;
  const double insertions = expired_insertions + open_insertions();
  // Even those beyond the insertions count, since a gate may be late with its report.
  impressions += static_cast<double>(count);

  // Too low a rate overspends, so once it is disproved, the highest that is possible replaces it.
  const double held = rate(set_rate);
  if (std::min(impressions, insertions) > held * insertions + chance(insertions, held)) {
    learnt_rate = highest_rate();
  }
}

bool InFlight::expire(WallTime counted_until, double set_rate) {
  const auto open = std::ranges::upper_bound(cohorts, counted_until, {}, &Cohort::expires_at);
  if (open == cohorts.begin()) return false;
  const double held = rate(set_rate);
  for (auto cohort = cohorts.begin(); cohort != open; ++cohort) {
    const auto insertions = static_cast<double>(cohort->insertions);
    // Many insertions and no impression at all is a broken pipeline, and says nothing of the rate.
    const bool is_silence =
        last_impression_at < cohort->began_at && held * insertions > surprise_min;
    if (!is_silence) expired_insertions += insertions;
  }
  cohorts.erase(cohorts.begin(), open);

  if (impressions < held * expired_insertions - chance(expired_insertions, held)) {
    learnt_rate = std::clamp(highest_rate(), std::min(held, set_rate / fall_max), held);
  }
  // Old insertions go with as many impressions as the rate gives them, so a drift still adds up.
  const double kept = std::max(remembered_insertions_min, 10 * open_insertions());
  if (expired_insertions > kept) {
    const double forgotten = std::exchange(expired_insertions, kept) - kept;
    impressions =
        std::clamp(impressions - forgotten * rate(set_rate), 0.0, kept + open_insertions());
  }
  return true;
}

void InFlight::forget_rate() {
  learnt_rate.reset();
  expired_insertions = impressions = 0;
  for (Cohort& cohort : cohorts) cohort.insertions = 0;
}

Money InFlight::reserved() const {
  Money sum;
  for (const Cohort& cohort : cohorts) sum += cohort.reserved;
  return sum;
}

double InFlight::awaited(double set_rate) const {
  const double of_open = rate(set_rate) * open_insertions();
  return std::clamp(of_open + rate(set_rate) * expired_insertions - impressions, 0.0, of_open);
}

double InFlight::open_insertions() const {
  std::int64_t sum = 0;
  for (const Cohort& cohort : cohorts) sum += cohort.insertions;
  return static_cast<double>(sum);
}

double InFlight::highest_rate() const {
  const double most = impressions + std::sqrt(impressions) + 1;
  return most < expired_insertions ? most / expired_insertions : 1;
}

}  // namespace crosstalk::ad_groups
