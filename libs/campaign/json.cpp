#include "campaign/json.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstalk::campaign {

void append_json(std::string& out, const Json& json) { out += json.text; }

void append_json(std::string& out, std::string_view text) {
  const auto is_control = [](char c) { return static_cast<unsigned char>(c) < ' '; };
  const auto needs_escape = [&](char c) { return c == '"' || c == '\\' || is_control(c); };
  out += '"';
  for (;;) {
    const std::size_t plain = std::ranges::find_if(text, needs_escape) - text.begin();
    out += text.substr(0, plain);
    if (plain == text.size()) break;
    if (is_control(text[plain])) {
      out += fmt::format("\\u{:04x}", int{text[plain]});
    } else {
      out += '\\';
      out += text[plain];
    }
    text.remove_prefix(plain + 1);
  }
  out += '"';
}

void append_json(std::string& out, bool flag) { out += flag ? "true" : "false"; }

void append_json(std::string& out, std::int32_t number) { out += std::to_string(number); }

void append_json(std::string& out, double number) {
  const std::string text = fmt::format("{}", number);
  out += text;
  if (text.find_first_of(".e") == std::string::npos) out += ".0";
}

void append_json(std::string& out, const JsonObject& object) {
  out += '{';
  out += object.members();
  out += '}';
}

}  // namespace crosstalk::campaign
