#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

#include "core/time.hpp"

// What spend-aggregator tells budget-controller about bids.
namespace crosstalk::flight {

// A bid's ages fall into buckets, each twice as long as the last.
constexpr std::size_t bucket_count = 16;
constexpr Duration end_of(std::size_t bucket) { return 250ms * (std::int64_t{1} << bucket); }
constexpr std::size_t bucket_of(Duration age) {
  return std::bit_width(static_cast<std::uint64_t>(std::max(age, 0ms) / end_of(0)));
}
// No notice is expected later than this, which is over two hours.
constexpr Duration horizon = end_of(bucket_count - 1);

// Bids that were made at about the same time.
struct Cohort {
  Duration age{};  // Of the latest.
  std::int64_t bids = 0;
};

// Of the sampled bids that have just lived through a bucket, those that were won by then. The ratio
// of the two counts says how late notices come, whatever the win rate is.
struct Passage {
  std::size_t bucket = 0;
  std::int64_t noticed_before = 0;
  std::int64_t noticed_within = 0;
};

// All that is new about one creative.
struct Sighting {
  std::string campaign;
  std::string creative;
  std::vector<Cohort> cohorts;
  std::vector<Passage> passages;
};

}  // namespace crosstalk::flight
