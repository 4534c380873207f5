#include "csv/write.hpp"

namespace crosstalk::csv {
namespace {

constexpr std::size_t exact_digits_max = 15;

bool starts_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t\r\n\"");
  return first != text.npos && std::string_view{"=+-@"}.find(text[first]) != text.npos;
}

// Such as 007, 1e5 or 3/4. A short whole number is shown as it is written.
bool changes_as_number(std::string_view text) {
  constexpr std::string_view digits = "0123456789";
  if (text.find_first_of(digits) == text.npos) return false;
  if (text.find_first_not_of(digits) == text.npos) {
    return text.size() > exact_digits_max || (text.starts_with('0') && text != "0");
  }
  return text.find_first_not_of("0123456789 .,:/-+%$()eE") == text.npos;
}

}  // namespace

std::string text_cell(std::string_view text) {
  std::string cell = starts_formula(text) || changes_as_number(text) ? "\"'" : "\"";
  for (std::size_t at = 0; at < text.size(); ++at) {
    cell.append(text[at] == '"' ? 2 : 1, text[at]);
    // A spreadsheet that expects another separator overlooks our quotes, and starts a cell here.
    const bool may_end_cell = std::string_view{";\t\r\n"}.find(text[at]) != text.npos;
    if (may_end_cell && starts_formula(text.substr(at + 1))) cell += '\'';
  }
  return cell + '"';
}

}  // namespace crosstalk::csv
