#include "budget/guard.hpp"

#include <limits>

namespace crosstalk::budget {
namespace {

// Each reload halts the bidders for half a second.
constexpr Timing deals_timing{.on_min = 1500ms, .off_min = 30s};
constexpr Duration expected_end_max = 24h * 3650;

struct Kind {
  Span span;
  std::optional<Money> Limits::* limit;
  Money Spend::* spend;
  Reason spent;
  Reason committed;

  WallTime start(const Periods& now) const {
    return span == Span::total ? WallTime{} : span == Span::day ? now.day : now.hour;
  }
  WallTime end(const Periods& now) const {
    return span == Span::total ? WallTime::max() : span == Span::day ? now.day_end : now.hour_end;
  }
};

constexpr std::array<Kind, 3> kinds{{
    {Span::total, &Limits::total, &Spend::total, Reason::total_budget_spent,
     Reason::total_budget_committed},
    {Span::day, &Limits::daily, &Spend::daily, Reason::daily_budget_spent,
     Reason::daily_budget_committed},
    {Span::hour, &Limits::hourly, &Spend::hourly, Reason::hourly_budget_spent,
     Reason::hourly_budget_committed},
}};

// What is left of this region's slice.
Money left_here(const Guard::Facts& facts, const Kind& kind, Money limit) {
  const Outlook& outlook = facts.outlook;
  const Money billed = facts.billed_here.*kind.spend;
  const Money charged = billed + outlook.missing.*kind.spend;
  const Need need{kind.start(facts.periods),
                  kind.span == Span::day ? 25h : 1h,
                  limit,
                  billed,
                  facts.billed.*kind.spend - billed,
                  charged + money_of(outlook.in_flight + outlook.margin()),
                  outlook.burn};
  return facts.slices->claim({facts.key.campaign, facts.key.creative, kind.span}, need) - charged;
}

}  // namespace

void Guard::step(const Facts& facts, SteadyTime now) {
  const Outlook& outlook = facts.outlook;
  double left = std::numeric_limits<double>::infinity();
  Verdict nearest{Reason::run};
  is_spent_ = false;
  for (const Kind& kind : kinds) {
    const std::optional<Money> limit = facts.limits.*kind.limit;
    if (!limit) continue;
    const Money billed = facts.billed.*kind.spend;
    const Money of_all = *limit - billed - outlook.missing.*kind.spend;
    const Money here = facts.slices != nullptr ? left_here(facts, kind, *limit) : of_all;
    if (is_spent_) continue;
    is_spent_ = billed >= *limit;
    if (!is_spent_ && nanos(std::min(of_all, here)) >= left) continue;
    left = nanos(std::min(of_all, here));
    // A slice is a third of what is left, or less, so only a far smaller one is the real obstacle.
    const bool lacks_slice = 8 * nanos(here) < nanos(of_all) - 2 * outlook.in_flight;
    nearest = {is_spent_     ? kind.spent
               : lacks_slice ? Reason::awaiting_slice
                             : kind.committed,
               billed, *limit};
  }
  headroom_ = left - outlook.in_flight - outlook.margin();

  const bool was_open = prices_.is_open();
  const Outlook none;
  const Outlook& counted = std::isinf(left) ? none : outlook;
  prices_.step(left, counted, outlook.stop_latency, facts.timing, now);
  if (facts.has_deals) {
    deals_.step(left, counted, std::max(outlook.deals_stop_latency, deals_stop_latency_min),
                deals_timing, now);
  } else {
    deals_ = prices_;
  }
  // The figures stay as they were at the stop, so that each late notice sends no new permit.
  if (is_spent_ || nearest.reason != stop_.reason || nearest.limit != stop_.limit ||
      (was_open && !prices_.is_open())) {
    stop_ = nearest;
  }
}

void Guard::forget_pauses() {
  prices_.forget_pause();
  deals_.forget_pause();
}

std::optional<SteadyTime> Guard::shuts_at() const {
  std::optional<SteadyTime> first = prices_.shuts_at();
  keep_earlier(first, deals_.shuts_at());
  return first;
}

std::optional<SteadyTime> Guard::due_at(bool any_bids) const {
  std::optional<SteadyTime> due = prices_.due_at(any_bids);
  keep_earlier(due, deals_.due_at(any_bids));
  return due;
}

std::optional<WallTime> expected_end(const Limits& limits, const Spend& billed,
                                     const Outlook& outlook, const Periods& periods, WallTime now) {
  std::optional<WallTime> earliest;
  for (const Kind& kind : kinds) {
    const std::optional<Money> limit = limits.*kind.limit;
    if (!limit || outlook.usual_burn <= 0) continue;
    const double left =
        nanos(*limit - billed.*kind.spend - outlook.missing.*kind.spend) - outlook.in_flight;
    const double lasts = std::max(0.0, left / outlook.usual_burn);
    if (lasts > seconds(expected_end_max)) continue;
    const WallTime end = now + Duration{std::llround(lasts * 1000)};
    if (end < kind.end(periods)) earliest = std::min(end, earliest.value_or(end));
  }
  return earliest;
}

}  // namespace crosstalk::budget
