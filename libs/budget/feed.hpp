#pragma once

#include <cstddef>
#include <map>
#include <optional>

#include "wins/batch.hpp"

namespace crosstalk::budget {

// How current the book is: as current as the partition that was confirmed longest ago. A topic
// that has been heard of is never forgotten, so that a dead consumer cannot look like a quiet one.
class Feed {
 public:
  // Every win that Kafka had in this partition at `complete_at` is in the book.
  void note(const wins::Partition& partition, std::size_t partition_count,
            std::optional<SteadyTime> complete_at);

  // Nothing until every partition has caught up once.
  std::optional<SteadyTime> complete_at() const;
  // The partition that complete_at() waits for.
  std::optional<wins::Partition> slowest() const;

 private:
  using Time = std::optional<SteadyTime>;
  std::map<wins::Partition, Time>::const_iterator find_slowest() const;

  std::map<wins::Partition, Time> partitions_;
};

}  // namespace crosstalk::budget
