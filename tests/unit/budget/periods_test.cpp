#include <gtest/gtest.h>

#include "budget/book.hpp"

namespace crosstalk::budget {
namespace {

WallTime utc(int month, int day) { return Zone{}.start_of(reports::Day{2026, month, day}); }
Money nanos(std::int64_t count) { return Money::from_nanos(count); }

TEST(BudgetDay, FollowsItsZoneThroughChangesOfTheClocks) {
  const Zone new_york = budget_zone("America/New_York", utc(1, 1));
  EXPECT_EQ(Periods::at(utc(3, 9) + 90min, new_york),
            (Periods{utc(3, 8) + 5h, utc(3, 9) + 1h, utc(3, 9) + 4h, utc(3, 9) + 2h}));
  const Periods long_day = Periods::at(utc(11, 1) + 4h, new_york);
  EXPECT_EQ(long_day.day_end - long_day.day, 25h);
  // Havana's clocks skip midnight.
  EXPECT_EQ(Periods::at(utc(3, 8) + 6h, Zone::named("America/Havana")).day, utc(3, 8) + 5h);
}

TEST(BudgetDay, NeedsAZoneThatIsAlwaysWholeHoursFromUtc) {
  EXPECT_THROW(budget_zone("Asia/Kolkata", utc(1, 1)), reports::Refusal);
  EXPECT_THROW(budget_zone("Australia/Lord_Howe", utc(1, 1)), reports::Refusal);
}

TEST(PlatformSpend, AddsUpCampaignsAndRegionsByTheZonesDay) {
  const WallTime now = utc(6, 2) + 1h;
  Book book{{}, now, {}, Zone::named("America/New_York")};
  const Periods periods = book.periods(now);
  book.add_stored({{{.campaign = "1", .hour = utc(6, 1) + 3h}, {nanos(100)}},
                   {{.campaign = "1", .hour = utc(6, 1) + 4h}, {nanos(10)}},
                   {{.campaign = "2", .hour = now}, {nanos(1)}}},
                  now);
  for (const Money amount : {nanos(500), nanos(2000)}) {  // The second replaces the first.
    book.replace({"EU",
                  {{.campaign = "1", .amount = amount},
                   {.campaign = "1", .span = Span::day, .start = periods.day, .amount = amount}}},
                 now);
  }
  EXPECT_EQ(book.platform_spend(periods).total, nanos(2111));
  EXPECT_EQ(book.platform_spend(periods).daily, nanos(2011));
  EXPECT_EQ(book.platform_spend(periods, Scope::own_region).daily, nanos(11));
  EXPECT_EQ(book.spend("1", periods, Scope::own_region).total, nanos(110));
  EXPECT_EQ(book.platform_spend(book.periods(now + 3h)).daily, Money{});
}

}  // namespace
}  // namespace crosstalk::budget
