#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "campaign/campaign.hpp"
#include "core/table.hpp"

namespace crosstalk::campaign {

using Problems = std::vector<std::string>;

// Adds those that are not there yet, up to a limit.
void add_problems(Problems& problems, std::span<const std::string> more);

// `name` is a literal.
struct Column {
  constexpr Column(const char* column_name) : name{column_name} {}
  std::string_view name;
  bool may_be_absent = false;
};

// One that only some sites have added. Where it is absent, it reads as NULL.
constexpr Column optional_column(Column column) {
  column.may_be_absent = true;
  return column;
}

// A table with its name, which remembers where it found each column.
class Source {
 public:
  Source(std::string_view name, const Table& table) : name_{name}, table_{table} {}

  std::string_view name() const { return name_; }
  std::size_t row_count() const { return table_.row_count(); }
  Table::Cell at(std::size_t row, Column column) const;

 private:
  std::string_view name_;
  const Table& table_;
  // By the literal's address, which is much quicker to hash than its text.
  mutable absl::flat_hash_map<const void*, std::optional<std::size_t>> positions_;
};

// The rows of a table that have each value of an integer column.
class Index {
 public:
  enum class Order { as_given, by_id };

  Index(const Source& source, Column key, Order order = Order::as_given);

  std::span<const std::size_t> rows(std::int64_t key) const;

 private:
  absl::flat_hash_map<std::int64_t, std::vector<std::size_t>> rows_;
};

std::vector<std::size_t> rows_by_id(const Source& source);

// Reads one row's cells. One that cannot be read adds a problem and then counts as NULL, so that a
// single pass finds every mistake.
class Row {
 public:
  Row(const Source& source, std::size_t index, Problems& problems)
      : source_{source}, index_{index}, problems_{problems} {}

  std::int64_t id() const;
  Problems& problems() const { return problems_; }
  void fail(Column column, std::string_view cause) const;
  // Fails with the cell's own text in front of `cause`.
  void reject(Column column, std::string_view cause) const;

  Table::Cell cell(Column column) const;
  // Trimmed, and empty for NULL.
  std::string_view text(Column column) const;
  bool flag(Column column) const;

  // These give nothing for NULL or blank.
  std::optional<std::int64_t> key(Column column) const;
  std::optional<std::int32_t> count(Column column) const;  // Not negative.
  std::optional<double> real(Column column) const;
  std::optional<Money> amount(Column column) const;
  std::optional<Money> price(Column column) const;    // From a CPM.
  std::optional<WallTime> time(Column column) const;  // A zero date is NULL.

  // Open at an end that is NULL.
  Flight flight(Column start, Column end) const;

 private:
  template <typename Parse>
  auto parsed(Column column, std::string_view cause, Parse parse) const;

  const Source& source_;
  std::size_t index_;
  Problems& problems_;
};

}  // namespace crosstalk::campaign
