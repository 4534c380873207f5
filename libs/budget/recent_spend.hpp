#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <utility>
#include <vector>

#include "budget/verdict.hpp"
#include "core/time.hpp"
#include "wins/batch.hpp"

namespace crosstalk::budget {

// What was booked in the last ten minutes, for telling people a rate. No decision rests on it.
class RecentSpend {
 public:
  void add(const wins::Line& line, WallTime now);
  void forget_old(WallTime now);

  // Over the minutes that end now, back to the earliest with any spend.
  Rate rate(const SpendQuery& query, WallTime now) const;

 private:
  struct Slice {
    WallTime start;
    Money amount;
  };
  using Creatives = absl::flat_hash_map<std::pair<std::string, wins::AdType>, std::vector<Slice>>;

  absl::flat_hash_map<std::string, Creatives> campaigns_;
};

}  // namespace crosstalk::budget
