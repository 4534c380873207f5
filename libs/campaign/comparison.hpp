#pragma once

#include "campaign/node.hpp"
#include "campaign/row.hpp"

namespace crosstalk::campaign {

// The node for a row of `rtb_standards` with any operator but OR. It adds a problem if the bidder
// would throw on the node, or would let every request through it.
Node read_comparison(const Row& rule);

Presence presence_of(const Row& rule);

}  // namespace crosstalk::campaign
