#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace crosstalk::uploads {

// A Parquet footer as it would be if the file had only this column, or nothing if it lacks it.
// Building the metadata of 500 other columns is nearly all that libparquet would do for a small
// file. `column` is a path with dots, in any letter case. Throws if the footer is damaged.
std::optional<std::string> narrow_footer(std::string_view footer, std::string_view column);

}  // namespace crosstalk::uploads
