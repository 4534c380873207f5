#pragma once

#include <string_view>

namespace crosstalk::adstxt {

// Without spaces, tabs and the invisible characters that pasting leaves, at either end.
std::string_view trim_blanks(std::string_view text);

}  // namespace crosstalk::adstxt
