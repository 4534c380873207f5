#include "csv/sheet.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <optional>
#include <utility>

#include "core/text.hpp"
#include "core/utf16.hpp"

namespace crosstalk::csv {
namespace {

constexpr std::size_t title_rows_max = 50;

std::string trimmed(std::string_view cell) {
  return std::string{trim(absl::StrReplaceAll({cell.data(), cell.size()}, {{"\u00A0", " "}}))};
}

class Scanner {
 public:
  Scanner(std::string_view text, char separator) : text_{text}, separator_{separator} {}

  std::optional<Row> next() {
    if (text_.empty()) return std::nullopt;
    Row row{line_};
    std::string cell;
    bool is_blank = true;
    while (!text_.empty()) {
      const char next = take();
      if (next == '\n') break;
      if (next == separator_) {
        row.cells.push_back(trimmed(std::exchange(cell, {})));
        is_blank = true;
      } else if (next == '"' && is_blank) {
        cell = quoted();
        is_blank = trim(cell).empty();
      } else {
        cell += next;
        is_blank = is_blank && trim({&next, 1}).empty();
      }
    }
    row.cells.push_back(trimmed(cell));
    return row;
  }

  bool has_open_quote() const { return has_open_quote_; }

 private:
  // Any line end is one '\n'.
  char take() {
    const char next = text_.front();
    text_.remove_prefix(text_.starts_with("\r\n") ? 2 : 1);
    if (next != '\r' && next != '\n') return next;
    ++line_;
    return '\n';
  }

  std::string quoted() {
    std::string cell;
    while (!text_.empty()) {
      const char next = take();
      if (next == '"' && !text_.starts_with('"')) return cell;
      cell += next == '"' ? take() : next;
    }
    has_open_quote_ = true;
    return cell;
  }

  std::string_view text_;
  char separator_;
  std::size_t line_ = 1;
  bool has_open_quote_ = false;
};

std::string name_in(std::string_view heading) {
  std::string name = lower_case(heading.substr(0, heading.find_first_of("([")));
  std::erase_if(name, [](unsigned char each) { return std::isalnum(each) == 0; });
  return name;
}

using Places = std::vector<std::optional<std::size_t>>;

std::optional<Places> places_in(const Row& header, const std::vector<Column>& columns) {
  std::vector<std::string> names;
  std::ranges::transform(header.cells, std::back_inserter(names), name_in);
  Places places;
  for (const Column& column : columns) {
    const auto name = std::ranges::find_first_of(column.names, names);
    if (name == column.names.end()) {
      if (column.required) return std::nullopt;
      places.emplace_back();
    } else if (std::ranges::count(names, *name) > 1) {
      throw Unreadable{fmt::format("Line {}: two columns are called {}.", header.line, *name)};
    } else {
      places.emplace_back(std::ranges::find(names, *name) - names.begin());
    }
  }
  return places;
}

std::size_t width_of(const Row& row) {
  std::size_t width = row.cells.size();
  while (width > 0 && row.cells[width - 1].empty()) --width;
  return width;
}

std::vector<Row> rows_under(const Row& header, const Places& places, Scanner& scanner) {
  std::vector<Row> rows;
  while (const std::optional<Row> row = scanner.next()) {
    if (scanner.has_open_quote()) {
      throw Unreadable{fmt::format("Line {}: a quotation mark is never closed.", row->line)};
    }
    if (width_of(*row) == 0 || row->cells == header.cells || row->cells[0].starts_with("# "))
      continue;
    if (width_of(*row) > header.cells.size()) {
      throw Unreadable{
          fmt::format("Line {} has more cells than the header. Put quotes around a cell with a "
                      "separator in it.",
                      row->line)};
    }
    Row& picked = rows.emplace_back(Row{row->line});
    for (const auto& place : places) {
      picked.cells.push_back(place && *place < row->cells.size() ? row->cells[*place] : "");
    }
  }
  return rows;
}

}  // namespace

std::string as_utf8(std::string_view bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  if (!has_utf16_mark(bytes)) return std::string{bytes};
  auto text = utf8_of_utf16(bytes);
  if (!text) throw Unreadable{"The file is damaged UTF-16. Save it as CSV in UTF-8."};
  return *std::move(text);
}

std::vector<Row> read(std::string_view bytes, const std::vector<Column>& columns) {
  const std::string text = as_utf8(bytes);
  for (const char separator : {',', ';', '\t', '|'}) {
    Scanner scanner{text, separator};
    for (std::size_t title = 0; title <= title_rows_max; ++title) {
      const std::optional<Row> header = scanner.next();
      if (!header) break;
      if (const auto places = places_in(*header, columns)) {
        return rows_under(*header, *places, scanner);
      }
    }
  }
  std::vector<std::string_view> needed;
  for (const Column& column : columns) {
    if (column.required) needed.push_back(column.names.front());
  }
  throw Unreadable{fmt::format("No line of the file is a CSV header with the columns {}.",
                               fmt::join(needed, ", "))};
}

}  // namespace crosstalk::csv
