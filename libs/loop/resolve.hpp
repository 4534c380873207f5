#pragma once

#include <set>
#include <string>

namespace crosstalk {

// A host's IPv4 addresses or, if it has none, its IPv6 ones. Empty if it cannot be found. It
// blocks.
std::set<std::string> resolve(const std::string& host);

}  // namespace crosstalk
