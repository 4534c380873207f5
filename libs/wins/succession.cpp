#include "wins/succession.hpp"

namespace crosstalk::wins {

std::optional<Position> inherited_position(const Partition& partition,
                                           const std::map<Partition, Position>& counted) {
  if (counted.contains(partition)) return std::nullopt;
  std::optional<Position> latest;
  for (const auto& [other, position] : counted) {
    if (other != Partition{other.cluster, partition.topic, partition.index, partition.event}) {
      continue;
    }
    if (!latest || position.latest_time > latest->latest_time) latest = position;
  }
  return latest;
}

}  // namespace crosstalk::wins
