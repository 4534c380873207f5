#include "core/table.hpp"

#include "core/text.hpp"

namespace crosstalk {

void Table::append(Cell cell) {
  cells_.push_back({bytes_.size(), cell ? cell->size() : std::string::npos});
  if (cell) bytes_ += *cell;
}

std::optional<std::size_t> Table::column(std::string_view name) const {
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    if (equal_ignoring_case(columns_[index], name)) return index;
  }
  return std::nullopt;
}

Table::Cell Table::at(std::size_t row, std::size_t column) const {
  const Extent cell = cells_.at((row * columns_.size()) + column);
  if (cell.size == std::string::npos) return std::nullopt;
  return std::string_view{bytes_}.substr(cell.offset, cell.size);
}

}  // namespace crosstalk
