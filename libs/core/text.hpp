#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Debian 12's Abseil has a string_view of its own, so its string functions do not take ours.
namespace crosstalk {

// Without the characters up to U+0020 at either end.
std::string_view trim(std::string_view text);

// Keeps empty parts, so that n separators give n + 1 parts.
std::vector<std::string_view> split(std::string_view text, char separator);

bool equal_ignoring_case(std::string_view a, std::string_view b);

std::string lower_case(std::string_view text);

// Turns %XX into bytes and + into a space, as in a URL's query.
std::string decode_url(std::string_view text);

// The whole text as a decimal number, or nothing.
template <typename Number = std::int64_t>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace crosstalk
