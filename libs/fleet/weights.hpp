#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

// How often each creative of a campaign is chosen: "12=70,13=30".
namespace crosstalk::fleet {

using Weights = std::map<std::string, std::int32_t>;  // By creative id.

// Nothing unless each item is a different id with a whole number from 0.
std::optional<Weights> parse_weights(std::string_view text);
std::string to_text(const Weights& weights);

}  // namespace crosstalk::fleet
