#pragma once

#include <vector>

#include "reports/query.hpp"

// Which rows of the ledger's tables add up to a report, with as few read as can be.
namespace crosstalk::reports {

enum class Source { hourly, daily, monthly, total, by_exchange };

// From one whole hour up to, and without, another.
struct Stretch {
  WallTime from;
  WallTime to;

  bool operator==(const Stretch&) const = default;
};

// A month in New York is the row of the month in UTC, less five hours, plus five others.
struct Piece {
  Source source = Source::hourly;
  Stretch stretch;
  int sign = 1;
  WallTime day_start;  // Of the day that it belongs to, in a report by day.
};

// `ledger` holds every hour that has a row.
std::vector<Piece> plan(const Query& query, const Stretch& ledger);

}  // namespace crosstalk::reports
