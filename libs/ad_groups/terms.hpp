#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/money.hpp"

namespace crosstalk::ad_groups {

using GroupId = std::int64_t;

constexpr Money amount_max = Money::from_nanos(1'000'000'000'000'000'000);
constexpr Money price_max = Money::from_nanos(1'000'000'000'000);

// The message tells the sender what is wrong with its input.
class Invalid : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What a user has set for an ad group. A rate that is not set is the deployment's.
struct Terms {
  GroupId group = 0;
  std::int64_t number = 0;  // The account's `id`, in order of creation.
  std::string name;
  Money daily_budget;
  Money price;  // Of one impression.
  std::optional<double> impression_rate;
  std::optional<double> action_rate;
};

// These three throw Invalid, in which `what` names the value.
GroupId group_in(std::string_view text);
Money amount_in(std::string_view text, std::string_view what, Money most = amount_max);
double rate_in(std::string_view text, std::string_view what);

// What `count` impressions cost, to the nearest nano, and at most amount_max.
Money cost_of(double count, Money price);

}  // namespace crosstalk::ad_groups
