#pragma once

#include <array>

#include "flight/sighting.hpp"

namespace crosstalk::budget {

// What sampled bids have shown of how late their notices come.
struct DelayEvidence {
  std::array<double, flight::bucket_count> before{};
  std::array<double, flight::bucket_count> within{};

  void add(const flight::Passage& passage);
  // The greatest age that enough won bids have lived through; zero if there is none.
  Duration known_age() const;
};

// The share of a bid's notices that has come by each age. Assuming short delays on slow traffic
// overspends badly and the reverse costs little, so where there is no evidence, it goes on as the
// slowest traffic would: a median of a minute, and one in a hundred after half an hour.
class Delays {
 public:
  explicit Delays(const DelayEvidence& evidence = {});
  // The slowest traffic's, halved so many times.
  static Delays hastened(int halvings);

  double noticed_by(Duration age) const {
    if (age <= 0ms) return 0;
    const std::size_t bucket = flight::bucket_of(age);
    if (bucket >= flight::bucket_count) return 1;
    return shares_[bucket] -
           slopes_[bucket] * static_cast<double>((flight::end_of(bucket) - age).count());
  }
  // Bounds that hold however notices are spread within a bucket.
  double at_least_by(Duration age) const;
  double at_most_by(Duration age) const;

 private:
  using Shares = std::array<double, flight::bucket_count>;  // At the end of each bucket.
  void set(const Shares& sums);

  Shares shares_{};
  Shares slopes_{};  // Per millisecond.
};

}  // namespace crosstalk::budget
