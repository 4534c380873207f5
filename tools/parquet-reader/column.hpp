#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>

namespace crosstalk::uploads {

using RowsByText = absl::flat_hash_map<std::string, std::int64_t>;

// How many rows have each value of a text column, nulls left out. Only that column is read, a page
// at a time. Throws with the cause.
RowsByText count_column(const std::string& file, const std::string& column);

}  // namespace crosstalk::uploads
