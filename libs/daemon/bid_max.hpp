#pragma once

#include <optional>

#include "core/money.hpp"
#include "daemon/config.hpp"

namespace crosstalk {

// The highest allowed bid, per impression. Nothing if any is allowed.
std::optional<Money> read_bid_max(Config& config);

}  // namespace crosstalk
