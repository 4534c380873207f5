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

void Account::add(WallTime hour, Money amount, const Periods& now) {
  add(Span::total, {}, amount, now);
  add(Span::day, now.day_of(hour), amount, now);
  add(Span::hour, hour, amount, now);
}

void Account::subtract(const Account& part, const Periods& now) {
  total_ = total_ - part.total_;
  for (const Period& day : part.days_) add(Span::day, day.start, Money{} - day.amount, now);
  for (const Period& hour : part.hours_) add(Span::hour, hour.start, Money{} - hour.amount, now);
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
  for (Account* account : {&whole, &creatives[{line.key.creative, line.key.type}]}) {
    account->add(line.key.hour, line.tally.spend, now);
  }
}

}  // namespace crosstalk::budget
