#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <string>
#include <utility>

#include "budget/periods.hpp"
#include "budget/verdict.hpp"
#include "wins/batch.hpp"

namespace crosstalk::budget {

enum class Span { total, day, hour };

// What one creative has spent in one period.
struct Figure {
  std::string campaign;
  std::string creative;
  wins::AdType type = wins::AdType::unknown;
  Span span = Span::total;
  WallTime start;  // Of the day or hour.
  Money amount;
};

// Spend so far. What is booked to a later period counts for the current one too, so that neither a
// bidder's fast clock nor our slow one opens a limit.
class Account {
 public:
  void add(Span span, WallTime start, Money amount, const Periods& now);
  // To the total, and to the hour and its day.
  void add(WallTime hour, Money amount, const Periods& now);
  void subtract(const Account& part, const Periods& now);
  Spend spend(const Periods& now) const;

 private:
  struct Period {
    WallTime start;
    Money amount;
  };
  using Recent = std::array<Period, 2>;  // The current one and the next.

  Money total_;
  Recent days_;
  Recent hours_;
};

// One campaign's spend in one region.
struct CampaignAccount {
  Account whole;
  absl::flat_hash_map<std::pair<std::string, wins::AdType>, Account> creatives;

  void add(const Figure& figure, const Periods& now);
  void add(const wins::Line& line, const Periods& now);
};

}  // namespace crosstalk::budget
