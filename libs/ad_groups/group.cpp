#include "ad_groups/group.hpp"

#include <algorithm>

namespace crosstalk::ad_groups {

double Group::set_rate(const Rules& rules) const {
  return terms.impression_rate.value_or(rules.impression_rate) *
         terms.action_rate.value_or(rules.action_rate);
}

Money Group::reserve(const Rules& rules) const {
  return std::max(cost_of(in_flight.rate(set_rate(rules)), terms.price), Money::from_nanos(1));
}

Money Group::granted() const {
  Money sum;
  for (const auto& [gate, holding] : holdings) sum += holding.unused();
  return sum;
}

Money Group::headroom(const Rules& rules, const budget::Periods& now) const {
  const Money left = terms.daily_budget - actual(now);
  // An insertion reserves less than its impression will cost.
  if (left < terms.price) return std::min(left, Money{});
  // Whole impressions only, or the rate's rounding could cost a budget its last insertion.
  const auto awaited = static_cast<std::int64_t>(in_flight.awaited(set_rate(rules)));
  return left - std::max(in_flight.reserved(), cost_of(static_cast<double>(awaited), terms.price));
}

}  // namespace crosstalk::ad_groups
