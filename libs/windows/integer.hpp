#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace crosstalk::windows {

// A whole number of any size, which costs one addition while it fits 64 bits.
class Integer {
 public:
  static constexpr std::size_t digits_max = 1000;  // Of what is parsed. Sums may be longer.

  Integer() = default;
  explicit Integer(std::int64_t value) : small_{value} {}
  // Decimal digits after an optional sign, as Java's BigInteger reads them.
  static std::optional<Integer> parse(std::string_view text);

  Integer& operator+=(const Integer& other) {
    std::int64_t sum = 0;
    if (large_ || other.large_ || __builtin_add_overflow(small_, other.small_, &sum)) {
      return add_large(other);
    }
    small_ = sum;
    return *this;
  }

  std::string text() const;
  // The nearest value that 64 bits hold.
  std::int64_t clamped() const;

 private:
  struct Large;
  Integer& add_large(const Integer& other);

  // The value is their sum.
  std::int64_t small_ = 0;
  std::shared_ptr<const Large> large_;
};

}  // namespace crosstalk::windows
