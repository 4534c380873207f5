#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace crosstalk {

constexpr bool has_utf16_mark(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

// Bytes that start with that mark, as UTF-8 without one. Nothing if they are damaged.
std::optional<std::string> utf8_of_utf16(std::string_view bytes);

}  // namespace crosstalk
