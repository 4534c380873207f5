#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace crosstalk {

// Billionths of a currency unit. One impression at a CPM of 0.000001 is exactly one nano, so a
// six-decimal price is never rounded. Range: about 9.2 billion units.
class Money {
 public:
  constexpr Money() = default;
  static constexpr Money from_nanos(std::int64_t nanos) { return Money{nanos}; }

  // Both read a decimal such as "12.5", "-3" or "1.0E-4", to the nearest nano. They give nothing
  // for any other text, or for an amount out of range.
  static std::optional<Money> parse(std::string_view currency);
  // The cost of one impression, from a price per thousand.
  static std::optional<Money> parse_cpm(std::string_view cpm);

  constexpr std::int64_t nanos() const { return nanos_; }
  // Exact decimals, always with a point: "12.5", "3.0".
  std::string text() const;
  std::string cpm_text() const;

  friend constexpr auto operator<=>(const Money&, const Money&) = default;

  friend Money operator+(Money a, Money b) {
    std::int64_t sum = 0;
    if (__builtin_add_overflow(a.nanos_, b.nanos_, &sum)) throw std::overflow_error{"money sum"};
    return Money{sum};
  }
  friend Money operator-(Money a, Money b) {
    std::int64_t rest = 0;
    if (__builtin_sub_overflow(a.nanos_, b.nanos_, &rest)) throw std::overflow_error{"money rest"};
    return Money{rest};
  }
  Money& operator+=(Money other) { return *this = *this + other; }

 private:
  explicit constexpr Money(std::int64_t nanos) : nanos_{nanos} {}
  std::int64_t nanos_ = 0;
};

}  // namespace crosstalk
