#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

namespace crosstalk::simulation {

// SplitMix64. It costs nothing to seed, and unlike <random>'s distributions it gives the same
// numbers with every standard library.
class Dice {
 public:
  explicit Dice(std::uint64_t seed, std::uint64_t stream = 0) : state_{seed} {
    state_ = bits() ^ stream;
    state_ = bits();
  }

  std::uint64_t bits() {
    std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
    return mixed ^ (mixed >> 31);
  }
  // Above 0, and at most 1.
  double share() { return static_cast<double>((bits() >> 11) + 1) * 0x1p-53; }
  double log_uniform(double least, double most) { return least * std::pow(most / least, share()); }
  // With a median of 1.
  double log_normal(double spread) {
    const double radius = std::sqrt(-2 * std::log(share()));
    return std::exp(spread * radius * std::cos(2 * std::numbers::pi * share()));
  }

 private:
  std::uint64_t state_;
};

}  // namespace crosstalk::simulation
