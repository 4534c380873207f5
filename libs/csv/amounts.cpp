#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/text.hpp"
#include "csv/sheet.hpp"

namespace crosstalk::csv {
namespace {

// Without a currency, or spaces and apostrophes between digits. Brackets become a minus.
std::string bare(std::string text) {
  constexpr std::array ornaments{"USD", "EUR", "GBP", "US$", "$",      "€",     "£",
                                 "¥",   " ",   "'",   "’",   "\u202F", "\u2009"};
  for (const char* ornament : ornaments) absl::StrReplaceAll({{ornament, ""}}, &text);
  if (text.starts_with("−")) text.replace(0, std::string_view{"−"}.size(), "-");
  if (text.starts_with('(') && text.ends_with(')')) text = '-' + text.substr(1, text.size() - 2);
  if (text.ends_with('-')) text = '-' + text.substr(0, text.size() - 1);
  return text;
}

std::optional<Money> parse_with(char decimal_mark, std::string_view text) {
  const std::size_t end = std::min(text.find(decimal_mark), text.size());
  const auto groups = split(text.substr(0, end), decimal_mark == '.' ? ',' : '.');
  std::string plain{groups.front()};
  if (groups.size() > 1) {
    const std::string_view first = groups.front().substr(plain.starts_with('-') ? 1 : 0);
    if (first.empty() || first.size() > 3 || first.starts_with('0')) return std::nullopt;
  }
  for (std::size_t index = 1; index < groups.size(); ++index) {
    if (groups[index].size() != 3) return std::nullopt;
    plain += groups[index];
  }
  if (end < text.size()) plain += '.' + std::string{text.substr(end + 1)};
  return Money::parse(plain);
}

}  // namespace

Amounts::Amounts(const std::vector<Row>& rows, const std::vector<std::size_t>& columns) {
  for (const Row& row : rows) {
    for (const std::size_t column : columns) {
      const std::string text = bare(row.cells.at(column));
      const bool takes_point = parse_with('.', text).has_value();
      if (takes_point == parse_with(',', text).has_value()) continue;
      decimal_mark_ = takes_point ? '.' : ',';
      return;
    }
  }
}

Money Amounts::at(const Row& row, std::size_t column) const {
  const std::string& cell = row.cells.at(column);
  if (cell.empty()) return {};
  const std::string text = bare(cell);
  const std::optional<Money> amount = parse_with(decimal_mark_ == ',' ? ',' : '.', text);
  if (!amount) {
    throw Unreadable{fmt::format("Line {}: \"{}\" is not an amount such as 1234{}50.", row.line,
                                 cell.substr(0, 64), decimal_mark_ == ',' ? ',' : '.')};
  }
  if (decimal_mark_ == 0 && amount != parse_with(',', text)) {
    throw Unreadable{fmt::format(
        "Line {}: the mark in \"{}\" could be a decimal one or part thousands. Write one amount "
        "with two or four decimals.",
        row.line, cell)};
  }
  return *amount;
}

}  // namespace crosstalk::csv
