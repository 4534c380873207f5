#pragma once

#include <string>

#include "core/address.hpp"

namespace crosstalk::manager {

// All that the store's snapshot port sends. Blocks, and throws std::runtime_error if it fails.
std::string fetch_snapshot(const Address& store);

}  // namespace crosstalk::manager
