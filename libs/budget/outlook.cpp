#include "budget/outlook.hpp"

#include <limits>

namespace crosstalk::budget {
namespace {

// The margin has two parts: for chance, and for an estimate that is wrong, as when the win rate has
// just doubled. The second makes each step of a landing spend about half of what is left.
constexpr double deviations = 1.5;
constexpr double doubt = 1;
// Less, so that a silence leaves room for another burst, whose bids may well end it.
constexpr double unheard_weight = 1.5;

}  // namespace

Money money_of(double nanos) {
  return Money::from_nanos(std::llround(std::clamp(nanos, -1e18, 1e18)));
}

void Outlook::add(const Outlook& other) {
  in_flight += other.in_flight;
  variance += other.variance;
  missing += other.missing;
  unheard += other.unheard;
  burn += other.burn;
  usual_burn += other.usual_burn;
  variance_burn += other.variance_burn;
  price = std::max(price, other.price);
  stop_latency = std::max(stop_latency, other.stop_latency);
  deals_stop_latency = std::max(deals_stop_latency, other.deals_stop_latency);
}

double Outlook::margin() const {
  return doubt * in_flight + deviations * std::sqrt(variance) + unheard_weight * unheard;
}

double Outlook::seconds_until(double left) const {
  const double room = left - in_flight - margin();
  if (room <= 0) return -1;
  if (burn <= 0) return std::numeric_limits<double>::infinity();
  // Solves a * t + deviations * sqrt(variance + variance_burn * t) = c for the smaller t.
  const double a = (1 + doubt) * burn;
  const double c = left - (1 + doubt) * in_flight - unheard_weight * unheard;
  const double squared = deviations * deviations;
  const double half_b = a * c + squared * variance_burn / 2;
  const double constant = c * c - squared * variance;
  return constant / (half_b + std::sqrt(std::max(0.0, half_b * half_b - a * a * constant)));
}

}  // namespace crosstalk::budget
