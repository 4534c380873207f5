#include "terminal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <clocale>
#include <cwchar>

#include "core/money.hpp"

namespace crosstalk::ctl {
namespace {

// The C library's multibyte functions read UTF-8 while one of these lives.
class Utf8Locale {
 public:
  Utf8Locale() {
    static auto* const utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    before_ = uselocale(utf8);
  }
  ~Utf8Locale() { uselocale(before_); }

 private:
  locale_t before_;
};

bool reorders(wchar_t letter) {
  return (letter >= 0x202A && letter <= 0x202E) || (letter >= 0x2066 && letter <= 0x2069);
}

struct Shown {
  std::string text;
  std::size_t width = 0;
};

Shown show(std::string_view text) {
  const Utf8Locale locale;
  Shown shown;
  while (!text.empty()) {
    wchar_t letter = 0;
    std::mbstate_t state{};
    std::size_t size = std::mbrtowc(&letter, text.data(), text.size(), &state);
    if (size == 0 || size > text.size() || wcwidth(letter) < 0 || reorders(letter)) {
      size = 1;
      shown.text += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
      shown.width += 4;
    } else {
      shown.text += text.substr(0, size);
      shown.width += wcwidth(letter);
    }
    text.remove_prefix(size);
  }
  return shown;
}

std::size_t fraction_size(const std::string& number) {
  return number.size() - std::min(number.find('.'), number.size());
}

// The column's cells at one width. Words such as "none" may stand among numbers.
std::vector<std::string> aligned(const std::vector<TextTable::Row>& rows, std::size_t column) {
  std::size_t fraction_max = 0;
  bool numeric = true;
  for (std::size_t row = 1; row < rows.size(); ++row) {
    const std::string& cell = rows[row][column];
    if (Money::parse(cell)) {
      fraction_max = std::max(fraction_max, fraction_size(cell));
    } else if (!cell.empty() && cell != "-" && cell != "none" && cell != "unknown") {
      numeric = false;
    }
  }
  std::vector<Shown> cells;
  std::size_t width = 0;
  for (const TextTable::Row& row : rows) {
    std::string cell = row[column];
    if (numeric && Money::parse(cell)) cell.append(fraction_max - fraction_size(cell), ' ');
    width = std::max(width, cells.emplace_back(show(cell)).width);
  }
  std::vector<std::string> padded;
  for (const Shown& cell : cells) {
    const std::string padding(width - cell.width, ' ');
    padded.push_back(numeric ? padding + cell.text : cell.text + padding);
  }
  return padded;
}

}  // namespace

std::string printable(std::string_view text) { return show(text).text; }

void TextTable::add(const Row& cells) {
  rows_.push_back(cells);
  rows_.back().resize(rows_.front().size());
}

std::string TextTable::text() const {
  std::vector<std::string> lines(rows_.size());
  for (std::size_t column = 0; column < rows_.front().size(); ++column) {
    const std::vector<std::string> cells = aligned(rows_, column);
    for (std::size_t row = 0; row < lines.size(); ++row) lines[row] += cells[row] + "  ";
  }
  std::string text;
  for (const std::string& line : lines) {
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace crosstalk::ctl
