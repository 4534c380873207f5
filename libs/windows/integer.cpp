#include "windows/integer.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_int.hpp>
#include <limits>

#include "core/text.hpp"

namespace crosstalk::windows {

using Big = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                          boost::multiprecision::et_off>;

struct Integer::Large {
  static Big of(const Integer& number) {
    return (number.large_ ? number.large_->value : Big{}) + number.small_;
  }

  Big value;
};

std::optional<Integer> Integer::parse(std::string_view text) {
  if (const auto small = parse_number(text)) return Integer{*small};

  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || text.size() > digits_max ||
      text.find_first_not_of("0123456789") != std::string_view::npos) {
    return std::nullopt;
  }
  Big value;  // Boost's own parser would read a leading 0 as octal.
  for (const char digit : text) value = value * 10 + (digit - '0');
  Integer number;
  number.large_ = std::make_shared<Large>(Large{negative ? -value : value});
  return number;
}

Integer& Integer::add_large(const Integer& other) {
  large_ = std::make_shared<Large>(Large{Large::of(*this) + Large::of(other)});
  small_ = 0;
  return *this;
}

std::string Integer::text() const {
  return large_ ? Large::of(*this).str() : std::to_string(small_);
}

std::int64_t Integer::clamped() const {
  using Limits = std::numeric_limits<std::int64_t>;
  if (!large_) return small_;
  return static_cast<std::int64_t>(std::clamp<Big>(Large::of(*this), Limits::min(), Limits::max()));
}

}  // namespace crosstalk::windows
