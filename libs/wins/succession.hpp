#pragma once

#include <map>
#include <optional>

#include "wins/batch.hpp"

namespace crosstalk::wins {

// Where to start a partition that has never been counted, if the same one has been in another
// cluster. A Counter goes on from there if the copy has kept the offsets. If not, it reports a gap
// and passes over the records that are no newer than those counted.
std::optional<Position> inherited_position(const Partition& partition,
                                           const std::map<Partition, Position>& counted);

}  // namespace crosstalk::wins
