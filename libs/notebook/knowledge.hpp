#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "budget/forecaster.hpp"

namespace crosstalk::notebook {

std::string encode(const budget::Knowledge& knowledge);
// Nothing if it is damaged.
std::optional<budget::Knowledge> decode(std::string_view bytes);

}  // namespace crosstalk::notebook
