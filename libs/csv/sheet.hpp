#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/money.hpp"

// A table as people and spreadsheets save it: in UTF-8 or marked UTF-16, with commas, semicolons,
// tabs or bars, and perhaps with titles above its header and empty rows within it.
namespace crosstalk::csv {

// The text names the line, and what to change.
class Unreadable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Column {
  // In lower-case letters and digits, since all else in a heading is ignored, as is a remark in
  // brackets. If the file has several of these, the first in this list counts.
  std::vector<std::string_view> names;
  bool required = false;
};

struct Row {
  std::size_t line = 0;
  std::vector<std::string> cells;  // Trimmed. One for each column asked for, empty if it is absent.
};

// Without a byte order mark.
std::string as_utf8(std::string_view bytes);

// The rows under the first line that has every required column.
std::vector<Row> read(std::string_view bytes, const std::vector<Column>& columns);

// Reads the amounts of one file, such as "$1,234.50" or "1.234,50 €". All of them together show
// which mark is the decimal one.
class Amounts {
 public:
  Amounts(const std::vector<Row>& rows, const std::vector<std::size_t>& columns);

  // An empty cell is zero.
  Money at(const Row& row, std::size_t column) const;

 private:
  char decimal_mark_ = 0;  // Zero if no amount shows it.
};

}  // namespace crosstalk::csv
