#include "world.hpp"

namespace crosstalk::budget {
namespace {

using enum Reason;
using wins::AdType;

const CreativeTerms banner{"7", CreativeKind::banner, Money::parse_cpm("2").value()};

CreativeTerms limited(CreativeKind kind, Money total) {
  return {"7", kind, banner.highest_price, {.total = total}};
}

TEST(TotalBudget, StopsAtTheWinThatReachesItAndResumesWhenRaised) {
  World world{midnight - 10min};
  world.set({"shoes", {.total = dollars(10)}});
  world.win("shoes", dollars(10) - Money::from_nanos(1));
  EXPECT_EQ(world.reason("shoes"), run);
  world.win("shoes", Money::from_nanos(1));
  EXPECT_EQ(world.standing("shoes").campaign,
            (Verdict{total_budget_spent, dollars(10), dollars(10)}));

  world.win("shoes", dollars(1));  // A late win is booked though it breaks the budget.
  world.advance(20min);
  world.set({"shoes", {.total = dollars(11)}});
  EXPECT_EQ(world.reason("shoes"), total_budget_spent);
  world.set({"shoes", {.total = dollars(12)}});
  EXPECT_EQ(world.reason("shoes"), run);
}

TEST(TotalBudget, OfZeroNeverRunsAndNorDoesACampaignWithoutTerms) {
  World world{midnight};
  world.set({"shoes", {.total = Money{}}});
  EXPECT_EQ(world.reason("shoes"), total_budget_spent);
  EXPECT_EQ(world.reason("hats"), spend_unknown);
}

TEST(HourlyBudget, OpensAgainOnTheHourUntilTheDaysIsSpent) {
  World world{midnight - 70min};
  world.set({"shoes", {.daily = dollars(10), .hourly = dollars(6)}});
  world.win("shoes", dollars(6));
  world.advance(10min - 500ms);
  EXPECT_EQ(world.reason("shoes"), hourly_budget_spent);
  world.advance(500ms);
  EXPECT_EQ(world.reason("shoes"), run);

  world.win("shoes", dollars(4));
  world.advance(60min - 500ms);
  EXPECT_EQ(world.reason("shoes"), daily_budget_spent);
  world.advance(500ms);
  EXPECT_EQ(world.reason("shoes"), run);
  EXPECT_EQ(world.book.spend("shoes", world.periods()), (Spend{dollars(10)}));
}

TEST(DailyBudget, IsNotChargedForYesterdaysLateWin) {
  World world{midnight + 1min};
  world.win({.campaign = "shoes", .hour = midnight - 1h}, dollars(6));
  world.win("shoes", dollars(1));
  EXPECT_EQ(world.book.spend("shoes", world.periods()),
            (Spend{dollars(7), dollars(1), dollars(1)}));
}

TEST(DailyBudget, IsNotEscapedByABidderWhoseClockIsAhead) {
  World world{midnight - 1min};
  world.set({"shoes", {.daily = dollars(10)}});
  world.win("shoes", dollars(6));
  world.win({.campaign = "shoes", .hour = midnight}, dollars(4));
  EXPECT_EQ(world.reason("shoes"), daily_budget_spent);
  world.advance(1min);
  EXPECT_EQ(world.book.spend("shoes", world.periods()).daily, dollars(4));
}

TEST(Budgets, CountOtherRegionsSpendOnceHoweverOftenItIsRead) {
  World world{midnight};
  world.set({"shoes", {.daily = dollars(10)}});
  world.win("shoes", dollars(3));
  const auto europe_has_spent = [&](Money amount) {
    world.book.replace({"EU", {{"shoes", "7", AdType::banner, Span::day, midnight, amount}}},
                       midnight);
    world.advance(500ms);
  };
  europe_has_spent(dollars(6));
  europe_has_spent(dollars(6));
  EXPECT_EQ(world.reason("shoes"), run);
  europe_has_spent(dollars(7));
  EXPECT_EQ(world.reason("shoes"), daily_budget_spent);
}

TEST(CreativeBudget, CountsWinsOfUnknownTypeAndStopsOnlyThatCreative) {
  World world{midnight};
  world.set({"shoes", {}, {limited(CreativeKind::banner, dollars(2)), {"8"}}});
  world.win({"shoes", "7", AdType::banner}, dollars(1));
  world.win({"shoes", "7", AdType::native}, dollars(5));
  EXPECT_TRUE(world.standing("shoes").stopped_creatives.empty());
  world.win({"shoes", "7", AdType::unknown}, dollars(1));

  const Standing expected{
      {run}, {{"7", CreativeKind::banner, {total_budget_spent, dollars(2), dollars(2)}}}};
  EXPECT_EQ(world.standing("shoes"), expected);
  EXPECT_EQ(world.book.report({"shoes", "7", CreativeKind::banner}, world.periods()).total,
            dollars(2));
  EXPECT_EQ(world.book.report({}, world.periods()).total, dollars(7));
}

TEST(CreativeBudget, OfAVideoCountsWinsFiledUnderTheBannerWithItsId) {
  World world{midnight};
  world.set({"shoes", {}, {banner, limited(CreativeKind::video, dollars(2))}});
  world.win({"shoes", "7", AdType::banner}, dollars(2));
  ASSERT_EQ(world.standing("shoes").stopped_creatives.size(), 1);
  EXPECT_EQ(world.standing("shoes").stopped_creatives[0].kind, CreativeKind::video);
  EXPECT_EQ(world.book.report({"shoes", "7"}, world.periods()).total, dollars(2));
}

TEST(Book, TakesABatchOnlyFromThePositionThatItHolds) {
  Book book{{}, midnight};
  const wins::Batch first{.to = {5}, .lines = {{{"shoes"}, {dollars(1), 1}}}};
  const wins::Batch second{.from = {5}, .to = {9}, .lines = first.lines};
  EXPECT_FALSE(book.take(second, midnight));
  EXPECT_TRUE(book.take(first, midnight));
  EXPECT_FALSE(book.take(first, midnight));
  EXPECT_TRUE(book.take(second, midnight));

  const Changes changes = book.take_changes();
  EXPECT_EQ(changes.lines.at({"shoes"}), (wins::Tally{dollars(2), 2}));
  EXPECT_EQ(changes.moves.at({}).from, first.from);
  EXPECT_EQ(changes.moves.at({}).to, second.to);
  EXPECT_EQ(book.unstored_count(), 0);
}

TEST(Book, PoolsUnknownIdsPastItsCapsButNeverAKnownCampaignsSpend) {
  World world{midnight, {.unknown_creatives = 2, .exchanges = 2}};
  world.set({"shoes", {}, {banner}});
  for (const char* id : {"a", "b", "c", "d", "a"}) {
    world.win({id, id, AdType::banner, id}, dollars(1));
  }
  world.win({"shoes", "7", AdType::banner, "a"}, dollars(1));
  world.win({"shoes", "junk", AdType::banner, "a"}, dollars(1));

  const std::string other{wins::other_id};
  const auto lines = world.book.take_changes().lines;
  EXPECT_EQ(lines.size(), 5);
  EXPECT_EQ(lines.at({other, other, AdType::banner, other, midnight}).spend, dollars(2));
  EXPECT_EQ(world.book.spend("shoes", world.periods()).total, dollars(2));
  EXPECT_EQ(world.book.spend("shoes", banner, world.periods()).total, dollars(1));
}

struct FailingClosed : testing::Test {
  // Fast spends a dollar a second, and has eight left. Rich and idle has a fortune.
  FailingClosed() {
    world.set({"fast", {.total = dollars(18)}, {banner}});
    world.set({"rich", {.total = dollars(100'000)}, {banner}});
    for (int second = 0; second < 10; ++second) {
      world.win("fast", dollars(1));
      world.advance(1s);
    }
  }

  World world{midnight};
};

TEST_F(FailingClosed, ASilentConsumerPausesEachCampaignBeforeItsHeadroomCouldBeGone) {
  world.consumer_is_up = false;
  world.advance(3900ms);
  EXPECT_EQ(world.reason("fast"), run);
  world.advance(100ms);  // At twice its pace, it would now have spent it all.
  EXPECT_EQ(world.reason("fast"), spend_unknown);

  world.advance(10'900ms);
  EXPECT_EQ(world.reason("rich"), run);
  world.advance(100ms);
  EXPECT_EQ(world.reason("rich"), spend_unknown);

  world.consumer_is_up = true;
  world.advance(500ms);
  EXPECT_EQ(world.reason("fast"), run);
  EXPECT_EQ(world.reason("rich"), run);
}

TEST_F(FailingClosed, ASilentControllerPausesEverythingWithinFiveSeconds) {
  world.controller_is_up = false;
  world.advance(4s);
  EXPECT_EQ(world.reason("fast"), spend_unknown);
  EXPECT_EQ(world.reason("rich"), run);
  world.advance(1s);
  EXPECT_EQ(world.reason("rich"), spend_unknown);

  world.controller_is_up = true;
  world.advance(500ms);
  EXPECT_EQ(world.reason("rich"), run);
}

TEST_F(FailingClosed, AHealthySystemPausesOnceAndThenSendsNothing) {
  world.standings_changed = 0;
  for (int win = 0; win < 799; ++win) {
    world.win("fast", cents(1));
    world.advance(win % 100 == 0 ? 30s : 100ms);
  }
  world.advance(10min);
  EXPECT_EQ(world.standings_changed, 0);
  world.win("fast", cents(1));
  world.permits_sent = 0;
  world.advance(2h);
  EXPECT_EQ(world.standings_changed, 1);
  EXPECT_EQ(world.permits_sent, 0);
}

TEST(Feed, IsAsOldAsItsSlowestPartition) {
  const SteadyTime start{};
  const auto partition = [](int index) { return wins::Partition{"cluster", "wins", index}; };
  Feed feed;
  feed.note(partition(0), 2, start + 1s);
  EXPECT_EQ(feed.complete_at(), std::nullopt);
  feed.note(partition(1), 2, start + 2s);
  feed.note(partition(0), 2, start + 9s);
  EXPECT_EQ(feed.complete_at(), start + 2s);

  feed.note(partition(1), 3, start + 9s);  // A partition is added, and nobody reads it yet.
  EXPECT_EQ(feed.complete_at(), start + 2s);
  EXPECT_EQ(feed.slowest(), partition(2));
  feed.note(partition(0), 1, start + 20s);  // The topic is made anew.
  EXPECT_EQ(feed.complete_at(), start + 20s);
}

}  // namespace
}  // namespace crosstalk::budget
