#include "campaign/typed_text.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <bitset>
#include <cmath>

#include "core/text.hpp"

namespace crosstalk::campaign {
namespace {

constexpr std::size_t excerpt_bytes_max = 60;

std::string_view unwrapped(std::string_view text, char open, char close) {
  text = trim(text);
  if (text.size() < 2 || text.front() != open || text.back() != close) return text;
  return trim(text.substr(1, text.size() - 2));
}

std::string_view without_plus(std::string_view number) {
  number = trim(number);
  return number.starts_with('+') && !number.starts_with("+-") ? number.substr(1) : number;
}

}  // namespace

std::string_view without_brackets(std::string_view list) { return unwrapped(list, '[', ']'); }

Items items_of(std::string_view list, std::string_view separators) {
  std::bitset<256> separates;
  for (const unsigned char c : separators) separates.set(c);
  const auto is_separator = [&](unsigned char c) { return separates[c]; };

  Items items;
  for (list = without_brackets(list); !list.empty();) {
    const std::size_t size = std::ranges::find_if(list, is_separator) - list.begin();
    std::string_view item = trim(list.substr(0, size));
    // One at a time, because "a,b" may be quoted as a whole.
    if (item.starts_with('"')) item.remove_prefix(1);
    if (item.ends_with('"')) item.remove_suffix(1);
    item = unwrapped(item, '\'', '\'');
    if (!item.empty()) items.push_back(item);
    list.remove_prefix(std::min(size + 1, list.size()));
  }
  return items;
}

std::optional<std::int32_t> parse_integer(std::string_view text) {
  return parse_number<std::int32_t>(without_plus(text));
}

std::optional<double> parse_finite(std::string_view text) {
  const auto number = parse_number<double>(without_plus(text));
  return number && std::isfinite(*number) ? number : std::nullopt;
}

bool names_a_list(std::string_view text) { return text.starts_with('$') || text.starts_with('@'); }

std::string upper_case(std::string_view text) {
  return absl::AsciiStrToUpper({text.data(), text.size()});
}

std::string excerpt(std::string_view text) {
  std::size_t size = std::min(text.size(), excerpt_bytes_max);
  const auto continues_a_character = [](unsigned char c) { return (c & 0xC0U) == 0x80U; };
  while (size > 0 && size < text.size() && continues_a_character(text[size])) --size;
  std::string shown{text.substr(0, size)};
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
  return "'" + shown + (size < text.size() ? "...'" : "'");
}

}  // namespace crosstalk::campaign
