#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace crosstalk::ctl {

// One line that a terminal only shows: control characters, marks that reorder text and bytes that
// are not UTF-8 are spelt out, as in \x1b.
std::string printable(std::string_view text);

// Aligned columns for people. Cells are made printable, and a column of numbers is aligned on
// the decimal point.
class TextTable {
 public:
  using Row = std::vector<std::string>;

  explicit TextTable(Row headings) : rows_{std::move(headings)} {}
  void add(const Row& cells);
  std::string text() const;

 private:
  std::vector<Row> rows_;
};

}  // namespace crosstalk::ctl
