#include "budget/account.hpp"

#include <algorithm>

namespace crosstalk::budget {

void Account::add(Span span, WallTime start, Money amount, const Periods& now) {
  if (span == Span::total) {
    total_ += amount;
    return;
  }
  const WallTime current = span == Span::day ? now.day : now.hour;
  if (start < current) return;
  Recent& recent = span == Span::day ? days_ : hours_;
  auto* period = std::ranges::find(recent, start, &Period::start);
  if (period == recent.end()) {
    period = std::ranges::min_element(recent, {}, &Period::start);
    if (period->start < current) {
      *period = {start};
    } else {  // A third period means a wrong clock. Hold its spend for longer rather than lose it.
      period = std::ranges::max_element(recent, {}, &Period::start);
      period->start = std::max(period->start, start);
    }
  }
  period->amount += amount;
}

Spend Account::spend(const Periods& now) const {
  const auto since = [](WallTime current, const Recent& recent) {
    Money sum;
    for (const Period& period : recent) {
      if (period.start >= current) sum += period.amount;
    }
    return sum;
  };
  return {total_, since(now.day, days_), since(now.hour, hours_)};
}

void CampaignAccount::add(const Figure& figure, const Periods& now) {
  for (Account* account : {&whole, &creatives[{figure.creative, figure.type}]}) {
    account->add(figure.span, figure.start, figure.amount, now);
  }
}

void CampaignAccount::add(const wins::Line& line, const Periods& now) {
  const Periods periods = Periods::at(line.key.hour);
  for (Account* account : {&whole, &creatives[{line.key.creative, line.key.type}]}) {
    account->add(Span::total, {}, line.tally.spend, now);
    account->add(Span::day, periods.day, line.tally.spend, now);
    account->add(Span::hour, periods.hour, line.tally.spend, now);
  }
}

}  // namespace crosstalk::budget
