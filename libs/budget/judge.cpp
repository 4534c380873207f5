#include "budget/judge.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace crosstalk::budget {
namespace {

// A campaign can speed up unseen: to twice its recent pace or, from rest, to this many wins.
constexpr double pace_margin = 2;
constexpr double sudden_wins_per_second = 200;

constexpr Money unlimited = Money::from_nanos(std::numeric_limits<std::int64_t>::max());

struct Finding {
  Verdict verdict{Reason::run};
  Money headroom = unlimited;
};

// The seam for prediction: spend in flight is to be added to `spend`.
Finding check(const Limits& limits, const Spend& spend) {
  const std::array<Verdict, 3> tests{{
      {Reason::total_budget_spent, spend.total, limits.total.value_or(unlimited)},
      {Reason::daily_budget_spent, spend.daily, limits.daily.value_or(unlimited)},
      {Reason::hourly_budget_spent, spend.hourly, limits.hourly.value_or(unlimited)},
  }};
  Finding finding;
  for (const Verdict& test : tests) {
    if (test.spent >= test.limit) return {test, Money{}};
    finding.headroom = std::min(finding.headroom, test.limit - test.spent);
  }
  return finding;
}

Duration runway_of(Money headroom, Money pace, Money highest_price) {
  const double nanos_per_second =
      std::max({pace_margin * static_cast<double>(pace.nanos()),
                sudden_wins_per_second * static_cast<double>(highest_price.nanos()), 1.0});
  const std::chrono::duration<double> lasts{static_cast<double>(headroom.nanos()) /
                                            nanos_per_second};
  if (lasts >= runway_max) return runway_max;
  return std::max<Duration>(runway_min, std::chrono::floor<std::chrono::seconds>(lasts));
}

}  // namespace

Permit decide(const CampaignTerms& terms, const Book& book, const Periods& now) {
  auto [verdict, headroom] = check(terms.limits, book.spend(terms.id, now));
  Permit permit{terms.id, {verdict}};
  Money highest_price;
  for (const CreativeTerms& creative : terms.creatives) {
    const Finding finding = creative.limits == Limits{}
                                ? Finding{}
                                : check(creative.limits, book.spend(terms.id, creative, now));
    if (finding.verdict.reason == Reason::run) {
      headroom = std::min(headroom, finding.headroom);
      highest_price = std::max(highest_price, creative.highest_price);
    } else {
      permit.standing.stopped_creatives.push_back({creative.id, creative.kind, finding.verdict});
    }
  }
  permit.runway = runway_of(headroom, book.pace(terms.id), highest_price);
  return permit;
}

void Judge::set(CampaignTerms terms) {
  due_.insert(terms.id);
  Case& held = cases_[terms.id];
  held = {std::move(terms)};
}

void Judge::touch(const CampaignIds& campaigns) {
  for (const std::string& campaign : campaigns) {
    if (cases_.contains(campaign)) due_.insert(campaign);
  }
}

std::vector<Permit> Judge::review(const Book& book, WallTime now, bool all) {
  const Periods periods = book.periods(now);
  std::vector<Permit> changed;
  const auto judge = [&](Case& held) {
    Permit permit = decide(held.terms, book, periods);
    if (all || permit != held.permit) changed.push_back(held.permit = std::move(permit));
  };
  if (std::exchange(reviewed_in_, periods) != periods || all) {
    for (auto& [campaign, held] : cases_) judge(held);
  } else {
    for (const std::string& campaign : due_) {
      if (const auto found = cases_.find(campaign); found != cases_.end()) judge(found->second);
    }
  }
  due_.clear();
  return changed;
}

}  // namespace crosstalk::budget
