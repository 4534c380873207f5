#pragma once

#include <optional>
#include <string_view>

#include "campaign/row.hpp"

namespace crosstalk::campaign {

// `typed`, a dotted path from the row's `column`, without its "request.". One that the bidder would
// misread is a problem.
std::optional<std::string_view> request_path(const Row& row, Column column, std::string_view typed);

enum class FieldKind { unknown, text, number, text_list, number_list };

// What OpenRTB 2.5 keeps at a path. Unknown for extensions, objects and the rarer fields.
FieldKind kind_of_field(std::string_view path);

}  // namespace crosstalk::campaign
