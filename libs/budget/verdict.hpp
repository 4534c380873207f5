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
};

struct Verdict {
  Reason reason = Reason::spend_unknown;
  Money spent;  // Of the period that `reason` names, when it was judged.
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

// The answer to a query.
struct Outlay {
  Spend spend;
  Rate rate;
};

// An empty member selects everything.
struct SpendQuery {
  std::string campaign;
  std::string creative;
  std::optional<CreativeKind> kind;
};

}  // namespace crosstalk::budget
