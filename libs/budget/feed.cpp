#include "budget/feed.hpp"

#include <algorithm>

namespace crosstalk::budget {

void Feed::note(const wins::Partition& partition, std::size_t partition_count,
                std::optional<SteadyTime> complete_at) {
  wins::Partition sibling = partition;
  sibling.index = static_cast<std::int32_t>(partition_count);
  if (--sibling.index >= 0 && !partitions_.contains(sibling)) {
    // A partition that was added to a topic had no wins when the others were confirmed.
    const bool topic_is_known = partitions_.contains({partition.cluster, partition.topic, 0});
    const Time inherited = topic_is_known ? this->complete_at() : std::nullopt;
    for (; sibling.index >= 0; --sibling.index) partitions_.try_emplace(sibling, inherited);
  } else {
    // A topic made anew can have fewer.
    for (++sibling.index; partitions_.erase(sibling) > 0;) ++sibling.index;
  }
  Time& held = partitions_[partition];
  held = std::max(held, complete_at);
}

std::optional<SteadyTime> Feed::complete_at() const {
  return partitions_.empty() ? std::nullopt : find_slowest()->second;
}

std::optional<wins::Partition> Feed::slowest() const {
  return partitions_.empty() ? std::nullopt : std::optional{find_slowest()->first};
}

std::map<wins::Partition, Feed::Time>::const_iterator Feed::find_slowest() const {
  return std::ranges::min_element(partitions_, {}, [](const auto& entry) { return entry.second; });
}

}  // namespace crosstalk::budget
