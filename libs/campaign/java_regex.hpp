#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace crosstalk::campaign {

// Why java.util.regex might refuse `pattern`, or nothing if it is sure to take it. A bidder
// compiles it only while bidding, and then throws on every request. RE2 cannot stand in: it refuses
// look-arounds, which people use, and takes patterns that Java does not.
std::optional<std::string> fault_in_java_regex(std::string_view pattern);

}  // namespace crosstalk::campaign
