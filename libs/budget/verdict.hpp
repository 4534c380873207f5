#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/money.hpp"
#include "core/terms.hpp"

namespace crosstalk::budget {

enum class Reason {
  run,
  total_budget_spent,
  daily_budget_spent,
  hourly_budget_spent,
  spend_unknown,  // No permission is in force, or the feed is too old for the headroom left.
  // What is billed, in flight and held as a margin leaves no room for now. It resumes by itself if
  // the notices leave some.
  total_budget_committed,
  daily_budget_committed,
  hourly_budget_committed,
  platform_cap_committed,  // Likewise, or spent.
  awaiting_slice,          // This region has used what it has reserved of a shared limit.
  ahead_of_plan,
};

struct Verdict {
  Reason reason = Reason::spend_unknown;
  Money spent;  // Of the period that `reason` names, when it stopped or was last judged spent.
  Money limit;

  bool operator==(const Verdict&) const = default;
};

struct CreativeVerdict {
  std::string id;
  CreativeKind kind = CreativeKind::banner;
  Verdict verdict;

  bool operator==(const CreativeVerdict&) const = default;
};

// A creative may spend if its campaign's reason is `run` and it is not among the stopped ones.
struct Standing {
  Verdict campaign;
  std::vector<CreativeVerdict> stopped_creatives;

  bool operator==(const Standing&) const = default;
};

struct Spend {
  Money total;
  Money daily;
  Money hourly;

  Spend& operator+=(const Spend& other) {
    return *this = {total + other.total, daily + other.daily, hourly + other.hourly};
  }
  bool operator==(const Spend&) const = default;
};

struct Rate {
  Money per_minute;
  Money deviation;  // Of the minutes' sums, as a sample.

  bool operator==(const Rate&) const = default;
};

// What is expected beyond the billed spend.
struct Forecast {
  Money in_flight;  // For bids whose notices are still to come.
  Money margin;     // Held back in case that is too low.
  Money missing;    // For notices that seem to be lost. It counts as spent until it is released.
  // When the nearest limit will be reached at the present rate. Nothing if there is no such limit
  // or rate, or if its period ends first.
  std::optional<WallTime> ends_at;
  std::optional<Money> planned;  // What pacing wants spent by now, of the limit that it paces.

  bool operator==(const Forecast&) const = default;
};

// The answer to a query.
struct Outlay {
  Spend spend;
  Rate rate;
  Forecast forecast;
};

// An empty member selects everything.
struct SpendQuery {
  std::string campaign;
  std::string creative;
  std::optional<CreativeKind> kind;
};

}  // namespace crosstalk::budget
