#pragma once

#include <absl/container/node_hash_map.h>

#include "campaign/campaign.hpp"
#include "campaign/row.hpp"

namespace crosstalk::campaign {

struct Target {
  SharedNodes nodes;
  Flight flight;
  Problems problems;
};

// Converts each row of `targets` once, when it is first used.
class Targets {
 public:
  explicit Targets(const Table& table) : source_{"targets", table}, by_id_{source_, "id"} {}

  // The target that the owner's `target_id` names, or null. Its problems become the owner's.
  const Target* of(const Row& owner);

 private:
  Source source_;
  Index by_id_;
  absl::node_hash_map<std::int64_t, Target> converted_;
};

}  // namespace crosstalk::campaign
