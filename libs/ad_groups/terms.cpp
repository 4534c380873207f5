#include "ad_groups/terms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace crosstalk::ad_groups {
namespace {

[[noreturn]] void refuse(std::string_view what, std::string_view text, std::string_view wanted) {
  throw Invalid{fmt::format("{} is \"{}\", but must be {}", what, text.substr(0, 64), wanted)};
}

}  // namespace

GroupId group_in(std::string_view text) {
  std::string_view digits = trim(text);
  if (digits.ends_with(".0")) digits.remove_suffix(2);  // From a writer that has only floats.
  const std::optional<GroupId> group = parse_number(digits);
  if (!group || *group < 0) refuse("adGroupId", text, "a whole number, 0 or more");
  return *group;
}

Money amount_in(std::string_view text, std::string_view what, Money most) {
  const std::optional<Money> amount = Money::parse(trim(text));
  if (amount < Money{} && amount) refuse(what, text, "0 or more, not negative");
  if (!amount || amount > most) refuse(what, text, "a number from 0 to " + most.text());
  return *amount;
}

double rate_in(std::string_view text, std::string_view what) {
  const std::optional<double> rate = parse_number<double>(trim(text));
  if (!(rate > 0 && rate <= 1)) refuse(what, text, "a number above 0 and at most 1");
  return *rate;
}

// A long double holds every 64-bit integer, so whole counts cost exactly their price.
Money cost_of(double count, Money price) {
  const long double nanos = static_cast<long double>(count) * price.nanos();
  return Money::from_nanos(std::llround(std::min<long double>(nanos, amount_max.nanos())));
}

}  // namespace crosstalk::ad_groups
