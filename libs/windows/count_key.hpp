#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace crosstalk::windows {

// The header that names the file which a count is from.
inline constexpr const char* file_header = "crosstalk-file";

// What counts are summed by, written as "{user agent}-{kind}".
struct CountKey {
  std::string_view user_agent;
  std::string_view kind;

  // Splits at the last hyphen: user agents have hyphens of their own.
  static std::optional<CountKey> parse(std::string_view key) {
    const std::size_t hyphen = key.rfind('-');
    if (hyphen == std::string_view::npos) return std::nullopt;
    return CountKey{key.substr(0, hyphen), key.substr(hyphen + 1)};
  }

  std::string text() const { return std::string{user_agent}.append(1, '-').append(kind); }
};

}  // namespace crosstalk::windows
