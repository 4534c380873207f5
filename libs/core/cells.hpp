#pragma once

#include <stdexcept>
#include <string>

#include "core/table.hpp"
#include "core/text.hpp"

namespace crosstalk {

// NULL is empty.
inline std::string text_at(const Table& table, std::size_t row, std::size_t column) {
  return std::string{table.at(row, column).value_or("")};
}

// Of an integer column or a sum of one. NULL, as a sum over no rows is, gives 0.
inline std::int64_t number_at(const Table& table, std::size_t row, std::size_t column) {
  const std::optional<std::int64_t> number = parse_number(table.at(row, column).value_or("0"));
  if (!number) throw std::overflow_error{"A sum is over 9 billion"};
  return *number;
}

}  // namespace crosstalk
