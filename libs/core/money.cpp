#include "core/money.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace crosstalk {
namespace {

constexpr int currency_decimals = 9;
constexpr int cpm_decimals = 6;
constexpr int exponent_max = 400;  // Past any double that a sender can have printed.

// The number times 10^decimals, rounded half away from zero.
std::optional<Money> parse_scaled(std::string_view text, int decimals) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);

  const auto take_digits = [&text] {
    const auto end = std::ranges::find_if_not(text, [](char c) { return c >= '0' && c <= '9'; });
    const std::string_view digits{text.begin(), end};
    text.remove_prefix(digits.size());
    return digits;
  };
  const std::string_view whole = take_digits();
  std::string_view fraction;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    fraction = take_digits();
  }
  if (whole.empty() && fraction.empty()) return std::nullopt;

  int exponent = 0;
  if (!text.empty()) {
    if (absl::ascii_tolower(text.front()) != 'e') return std::nullopt;
    text.remove_prefix(1);
    const int sign = text.starts_with('-') ? -1 : 1;
    if (sign < 0 || text.starts_with('+')) text.remove_prefix(1);
    const auto size = parse_number<std::uint16_t>(text);
    if (!size || *size > exponent_max) return std::nullopt;
    exponent = sign * *size;
  }

  const auto digit = [&](std::size_t index) {
    if (index < whole.size()) return whole[index] - '0';
    index -= whole.size();
    return index < fraction.size() ? fraction[index] - '0' : 0;
  };
  const std::ptrdiff_t kept = std::ssize(whole) + exponent + decimals;
  std::int64_t nanos = 0;
  for (std::ptrdiff_t index = 0; index < kept; ++index) {
    if (__builtin_mul_overflow(nanos, 10, &nanos) ||
        __builtin_add_overflow(nanos, digit(index), &nanos)) {
      return std::nullopt;
    }
  }
  if (kept >= 0 && digit(kept) >= 5 && __builtin_add_overflow(nanos, 1, &nanos)) {
    return std::nullopt;
  }
  return Money::from_nanos(negative ? -nanos : nanos);
}

std::string format_scaled(std::int64_t nanos, int decimals) {
  const auto bits = static_cast<std::uint64_t>(nanos);
  std::string text = fmt::format("{:0{}}", nanos < 0 ? 0 - bits : bits, decimals + 1);
  text.insert(text.size() - decimals, 1, '.');
  while (text.ends_with('0') && !text.ends_with(".0")) text.pop_back();
  return nanos < 0 ? '-' + text : text;
}

}  // namespace

std::optional<Money> Money::parse(std::string_view currency) {
  return parse_scaled(currency, currency_decimals);
}

std::optional<Money> Money::parse_cpm(std::string_view cpm) {
  return parse_scaled(cpm, cpm_decimals);
}

std::string Money::text() const { return format_scaled(nanos_, currency_decimals); }

std::string Money::cpm_text() const { return format_scaled(nanos_, cpm_decimals); }

}  // namespace crosstalk
