#include "campaign/row.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <stdexcept>

#include "campaign/typed_text.hpp"
#include "core/text.hpp"

namespace crosstalk::campaign {
namespace {

constexpr std::size_t problems_max = 20;

std::optional<std::int64_t> key_at(const Source& source, std::size_t row, Column column) {
  return parse_number(trim(source.at(row, column).value_or("")));
}

std::vector<std::size_t> rows_as_given(const Source& source) {
  std::vector<std::size_t> rows(source.row_count());
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = row;
  return rows;
}

template <typename Number>
std::optional<Number> unless_negative(std::optional<Number> number) {
  return number && *number >= Number{} ? number : std::nullopt;
}

// "2020-01-31", then perhaps " 23:59:59", then perhaps ".999999". Stricter than Abseil's
// parser, which also takes "infinite-future".
std::optional<WallTime> parse_time(std::string_view text) {
  constexpr std::string_view shape = "0000-00-00 00:00:00.000000";
  const std::size_t size = text.size();
  if (size != 10 && size != 19 && (size < 21 || size > shape.size())) return std::nullopt;
  for (std::size_t at = 0; at < size; ++at) {
    const bool is_digit = text[at] >= '0' && text[at] <= '9';
    if (shape[at] == '0' ? !is_digit : text[at] != shape[at]) return std::nullopt;
  }
  const auto field = [&](std::size_t from, std::size_t digits) {
    int value = 0;
    for (std::size_t at = from; at < from + digits; ++at) {
      value = (value * 10) + (at < size ? text[at] - '0' : 0);
    }
    return value;
  };
  using namespace std::chrono;
  const year_month_day date = year{field(0, 4)} / field(5, 2) / field(8, 2);
  const hours hour{field(11, 2)};
  const minutes minute{field(14, 2)};
  const seconds second{field(17, 2)};
  if (!date.ok() || hour >= 24h || minute >= 60min || second >= 60s) return std::nullopt;
  return sys_days{date} + hour + minute + second + milliseconds{field(20, 3)};
}

}  // namespace

void add_problems(Problems& problems, std::span<const std::string> more) {
  for (const std::string& problem : more) {
    if (problems.size() == problems_max) return;
    if (std::ranges::find(problems, problem) == problems.end()) problems.push_back(problem);
  }
}

Table::Cell Source::at(std::size_t row, Column column) const {
  const auto [entry, is_new] = positions_.try_emplace(column.name.data());
  if (is_new) entry->second = table_.column(column.name);
  if (entry->second) return table_.at(row, *entry->second);
  if (column.may_be_absent) return std::nullopt;
  throw std::runtime_error{
      fmt::format("table {} has no column {}, which the campaign manager's schema defines", name_,
                  column.name)};
}

Index::Index(const Source& source, Column key, Order order) {
  rows_.reserve(source.row_count());
  for (const std::size_t row : order == Order::by_id ? rows_by_id(source) : rows_as_given(source)) {
    if (const auto value = key_at(source, row, key)) rows_[*value].push_back(row);
  }
}

std::span<const std::size_t> Index::rows(std::int64_t key) const {
  const auto found = rows_.find(key);
  if (found == rows_.end()) return {};
  return found->second;
}

std::vector<std::size_t> rows_by_id(const Source& source) {
  std::vector<std::size_t> rows = rows_as_given(source);
  std::vector<std::int64_t> ids(rows.size());
  for (const std::size_t row : rows) ids[row] = key_at(source, row, "id").value_or(0);
  std::ranges::sort(rows, {}, [&](std::size_t row) { return std::pair{ids[row], row}; });
  return rows;
}

std::int64_t Row::id() const { return key_at(source_, index_, "id").value_or(0); }

void Row::fail(Column column, std::string_view cause) const {
  const std::string problem =
      fmt::format("{} row {}, {}: {}", source_.name(), id(), column.name, cause);
  add_problems(problems_, {&problem, 1});
}

void Row::reject(Column column, std::string_view cause) const {
  fail(column, fmt::format("{} {}", excerpt(text(column)), cause));
}

Table::Cell Row::cell(Column column) const {
  const Table::Cell cell = source_.at(index_, column);
  if (!cell || cell->empty() || simdjson::validate_utf8(cell->data(), cell->size())) return cell;
  fail(column, "is not UTF-8 text");
  return std::nullopt;
}

std::string_view Row::text(Column column) const { return trim(cell(column).value_or("")); }

bool Row::flag(Column column) const {
  const std::string word = lower_case(text(column));
  if (word == "1" || word == "yes" || word == "y" || word == "true") return true;
  if (!word.empty() && word != "0" && word != "no" && word != "n" && word != "false") {
    reject(column, "is neither yes (1) nor no (0)");
  }
  return false;
}

template <typename Parse>
auto Row::parsed(Column column, std::string_view cause, Parse parse) const {
  const std::string_view given = text(column);
  if (given.empty()) return decltype(parse(given)){};
  const auto value = parse(given);
  if (!value) reject(column, cause);
  return value;
}

std::optional<std::int64_t> Row::key(Column column) const {
  return parsed(column, "is not an id", parse_number<std::int64_t>);
}

std::optional<std::int32_t> Row::count(Column column) const {
  return parsed(column, "is not a whole number of 0 or more",
                [](std::string_view given) { return unless_negative(parse_integer(given)); });
}

std::optional<double> Row::real(Column column) const {
  return parsed(column, "is not a number", parse_finite);
}

std::optional<Money> Row::amount(Column column) const {
  return parsed(column, "is not an amount of 0 or more",
                [](std::string_view given) { return unless_negative(Money::parse(given)); });
}

std::optional<Money> Row::price(Column column) const {
  return parsed(column, "is not a price of 0 or more",
                [](std::string_view given) { return unless_negative(Money::parse_cpm(given)); });
}

std::optional<WallTime> Row::time(Column column) const {
  if (source_.at(index_, column).value_or("").starts_with("0000-00-00")) return std::nullopt;
  return parsed(column, "is not a date and time", parse_time);
}

Flight Row::flight(Column start, Column end) const {
  return {time(start).value_or(WallTime::min()), time(end).value_or(WallTime::max())};
}

}  // namespace crosstalk::campaign
