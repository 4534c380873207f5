#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "budget/account.hpp"

namespace crosstalk::elastic {

// Spend cannot be known. The text says why, and holds no secret.
class Unknown : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Spend that is known only by its campaign is filed under the creative with an empty id.
struct Creative {
  std::string id;
  wins::AdType type = wins::AdType::unknown;

  auto operator<=>(const Creative&) const = default;
};

using CreativeSums = std::map<Creative, Money>;
using Sums = std::map<std::string, CreativeSums>;  // By campaign.

// How far a sum can be off: an index holds prices as floats, unless it is told otherwise.
constexpr Money rounding_of(Money sum) { return Money::from_nanos(sum.nanos() / 8'000'000); }

Money total_of(const CreativeSums& creatives);
Money total_of(const Sums& sums, const std::string& campaign);

Sums operator+(Sums sums, const Sums& more);
Sums operator-(Sums sums, const Sums& less);
// For each campaign, the figures of the side that has more.
Sums greater_of(Sums one, const Sums& other);

// What has been spent up to a moment.
struct Reading {
  budget::Periods periods;
  Sums total;
  Sums day;
  Sums hour;

  budget::Spend spend(const std::string& campaign) const;
  std::vector<budget::Figure> figures() const;
};

}  // namespace crosstalk::elastic
