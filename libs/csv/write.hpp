#pragma once

#include <string>
#include <string_view>

namespace crosstalk::csv {

// One quoted cell. What a spreadsheet would run as a formula, or change into another number or a
// date, gets an apostrophe in front.
std::string text_cell(std::string_view text);

}  // namespace crosstalk::csv
