#include "budget/loss_watch.hpp"

#include <ranges>

#include "budget/outlook.hpp"

namespace crosstalk::budget {
namespace {

constexpr double wins_remembered = 60;
constexpr double due_wins_min = 40;
constexpr double alarming_share = 0.25;
constexpr double reassuring_share = 0.5;
// Late notices never match the estimate exactly. Once most have come, none was lost.
constexpr double forgiven_share = 0.3;

}  // namespace

// Every bound errs against an alarm, since a false one holds money back until somebody looks.
std::optional<WallTime> find_drought(const Timeline& timeline, const Delays& delays,
                                     const DroughtSearch& search) {
  double wins = 0;
  double bids_noticed = 1;
  for (const auto& [start, end, activity] : timeline.stretches) {
    if (start >= search.priced_at) wins += activity.wins;
    bids_noticed += activity.bids * (delays.at_most_by(search.until - start) -
                                     delays.at_least_by(search.priced_at - end));
  }
  std::optional<WallTime> since;
  double due = 0;
  double seen = 0;
  for (const auto& [start, end, activity] : timeline.stretches | std::views::reverse) {
    if (start < std::max(search.priced_at, search.watched_since)) break;
    due += wins / bids_noticed * activity.bids *
           delays.at_least_by(std::min(search.until - end, search.known_age));
    seen += activity.wins;
    if (due >= due_wins_min && seen < alarming_share * due) since = start;
  }
  return since;
}

void LossWatch::raise_alarm(double lost_wins, double price, const Periods& now) {
  charge(money_of(lost_wins * price), now);
  is_alarmed = true;
  expected_wins = wins_remembered;
  seen_wins = 0;
}

double LossWatch::compare(double expected, double seen, double price, const Periods& now) {
  const double kept = std::max(0.5, std::exp(-expected / wins_remembered));
  expected_wins = expected_wins * kept + expected;
  seen_wins = seen_wins * kept + seen;

  double presumed = 0;
  if (is_alarmed) {
    presumed = expected - seen;
    is_alarmed = seen_wins < reassuring_share * expected_wins;
  } else if (seen_wins > 1.5 * expected_wins + 3 * std::sqrt(expected_wins)) {
    presumed = std::min(expected - seen, 0.0);  // A backlog.
  }
  presumed = std::max(presumed, -nanos(missing.total) / price);
  if (presumed != 0) charge(money_of(presumed * price), now);
  return presumed;
}

Spend LossWatch::missing_in(const Periods& now) const {
  return {missing.total, day >= now.day ? missing.daily : Money{},
          hour >= now.hour ? missing.hourly : Money{}};
}

void LossWatch::charge(Money amount, const Periods& now) {
  missing = missing_in(now);
  for (Money* sum : {&missing.total, &missing.daily, &missing.hourly}) {
    *sum = std::max(*sum + amount, Money{});
  }
  day = now.day;
  hour = now.hour;
  missing_at_most = std::max(missing_at_most, missing.total);
  if (nanos(missing.total) < forgiven_share * nanos(missing_at_most)) *this = {};
}

}  // namespace crosstalk::budget
