#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace crosstalk {

// Rows of text under named columns, as a query returns them. An empty optional is NULL.
class Table {
 public:
  using Cell = std::optional<std::string_view>;

  Table() = default;
  explicit Table(std::vector<std::string> columns) : columns_{std::move(columns)} {}

  // Fills rows from left to right.
  void append(Cell cell);

  const std::vector<std::string>& columns() const { return columns_; }
  // Ignores letter case, as SQL does.
  std::optional<std::size_t> column(std::string_view name) const;
  std::size_t row_count() const { return columns_.empty() ? 0 : cells_.size() / columns_.size(); }
  // Valid until the table changes or ends.
  Cell at(std::size_t row, std::size_t column) const;

 private:
  struct Extent {
    std::size_t offset;
    std::size_t size;  // npos for NULL.
  };

  std::vector<std::string> columns_;
  std::vector<Extent> cells_;
  std::string bytes_;
};

}  // namespace crosstalk
