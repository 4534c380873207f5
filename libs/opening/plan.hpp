#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "elastic/sums.hpp"

// Opening balances are what a history has and the ledger lacks, period by period. So a win that
// both have is counted once, and a second import finds nothing to do.
namespace crosstalk::opening {

using elastic::Sums;

// The exchange of an opening balance's lines.
constexpr std::string_view exchange_name = "(opening)";

// The first hour of which the ledger has every win, if Kafka's records are counted since then.
WallTime first_whole_hour(WallTime counted_since);

// What Elasticsearch has. The ledger needs nothing of this region from `seam` on, and knows better:
// it leaves out repeats.
struct IndexHistory {
  budget::Periods now;
  WallTime seam;
  bool of_all_regions = false;  // Of `earlier_days`. The rest is this region's.
  Sums earlier_days;
  Sums earlier_days_since_seam;
  Sums earlier_hours;  // Of today, before the seam.
  Sums hour;           // Before the seam.
};

enum class Regions { own, all };

// Reads counted wins and earlier opening balances, of the hours from `from` and before `until`.
using Ledger = std::function<Sums(Regions, WallTime from, WallTime until)>;

// `refundable` is for a region's first import: the opening balances that other regions have
// booked, which can hold wins that this one has since counted from Kafka.
std::vector<wins::Line> plan(const IndexHistory& history, const Ledger& ledger,
                             const Sums& refundable);

// For a statement of what all regions had spent at a moment.
std::vector<wins::Line> plan(const elastic::Reading& statement, WallTime as_of,
                             const Ledger& ledger);

}  // namespace crosstalk::opening
