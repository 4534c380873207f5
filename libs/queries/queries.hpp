#pragma once

#include <string_view>

// The files of queries/, as they were at build time. An unknown name throws.
namespace crosstalk::queries {

std::string_view file(std::string_view name);

// sql("ledger", "add_spend") is what follows the line "-- name: add_spend" in queries/ledger.sql,
// up to the next such line, without its final semicolon.
std::string_view sql(std::string_view file_stem, std::string_view name);

}  // namespace crosstalk::queries
