#include "crawl/properties.hpp"

#include <nlohmann/json.hpp>

#include "crawl/lines.hpp"
#include "csv/sheet.hpp"

namespace crosstalk::crawl {
namespace {

std::string_view without_indent(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\f"), text.size()));
}

bool is_continued(std::string_view line) {
  return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

std::string unescaped(std::string_view text) {
  constexpr std::string_view letters = "tnrf";
  constexpr std::string_view controls = "\t\n\r\f";
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\\' || at + 1 == text.size()) {
      plain += text[at];
    } else if (text[at + 1] == 'u') {
      std::size_t end = at;  // A pair of them can be one character. JSON has the same escape.
      while (text.substr(std::min(end, text.size())).starts_with("\\u")) end += 6;
      const std::string run{text.substr(at, end - at)};
      const auto decoded = nlohmann::json::parse('"' + run + '"', nullptr, false);
      plain += decoded.is_string() ? decoded.get<std::string>() : run;
      at = end - 1;
    } else {
      const std::size_t place = letters.find(text[++at]);
      plain += place == letters.npos ? text[at] : controls[place];
    }
  }
  return plain;
}

}  // namespace

Properties read_properties(std::string_view bytes) {
  const std::string text = csv::as_utf8(bytes);
  Properties properties;
  for (std::string_view rest = text; !rest.empty();) {
    std::string line{without_indent(take_line(rest))};
    if (line.empty() || line[0] == '#' || line[0] == '!') continue;
    while (is_continued(line)) {
      line.pop_back();
      line += without_indent(take_line(rest));
    }
    std::size_t end = 0;
    while (end < line.size() && std::string_view{"=: \t\f"}.find(line[end]) == line.npos) {
      end = std::min(end + (line[end] == '\\' ? 2 : 1), line.size());
    }
    std::string_view value = without_indent(std::string_view{line}.substr(end));
    if (value.starts_with('=') || value.starts_with(':')) value = without_indent(value.substr(1));
    properties[unescaped(line.substr(0, end))] = unescaped(value);
  }
  return properties;
}

}  // namespace crosstalk::crawl
