#pragma once

#include <span>

#include "ad_groups/group.hpp"

namespace crosstalk::ad_groups {

// Divides `pool` among the holdings of the gates that are alive, by setting their limits. A ceiling
// rises only by what no gate holds, so the rest of a share follows when others have given it back.
// What cannot be divided goes to the first. Says whether a ceiling rose.
bool share_out(Money pool, Money reserve, std::span<Holding* const> holdings);

}  // namespace crosstalk::ad_groups
