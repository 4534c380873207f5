#include "one_bidder.hpp"

namespace crosstalk::fleet {
namespace {

TEST_F(OneBidder, ABudgetPausesAndResumesByPriceAlone) {
  run(shoes);
  world.set_reason("1", Reason::daily_budget_spent);
  world.advance(20ms);
  EXPECT_FALSE(bidder.bids_on("1"));
  EXPECT_EQ(world.reason("1"), "Campaign daily cost: 9.0 exceeded: 8.0.");

  world.set_reason("1", Reason::run);
  world.advance(30ms);
  EXPECT_EQ(bidder.prices("1"), Prices{cpm("2.5")});
  EXPECT_EQ(reloads(bidder), 0);
}

TEST_F(OneBidder, ANewPriceNeedsNoAdd) {
  run(shoes);
  world.put(runnable("1", {banner("7", "4")}));
  world.advance(5s);
  EXPECT_EQ(bidder.prices("1"), Prices{cpm("4")});
  EXPECT_EQ(reloads(bidder), 0);
}

TEST_F(OneBidder, ARemovedCampaignIsPausedBeforeItIsUnloaded) {
  run(shoes);
  world.remove("1");
  world.advance(20ms);
  EXPECT_EQ(bidder.prices("1"), Prices{Money{}});
  world.advance(3s);
  EXPECT_TRUE(bidder.campaigns.empty());
}

TEST_F(OneBidder, CreativesWithOneIdPauseTogetherAndGetTheirPricesBackThroughAnAdd) {
  run(twins);
  world.stop_creative("1", twins.creatives[1]);
  world.advance(20ms);
  EXPECT_EQ(bidder.prices("1"), (Prices{Money{}, Money{}}));

  world.set_reason("1", Reason::run);
  world.advance(5s);
  EXPECT_EQ(bidder.prices("1"), (Prices{cpm("2"), cpm("8")}));
  EXPECT_EQ(reloads(bidder), 1);
}

TEST_F(OneBidder, ACreativeWithDealsIsTakenOutAndTheOthersRunOn) {
  run(deals);
  world.stop_creative("1", deals.creatives[0]);
  world.advance(6s);
  EXPECT_EQ(bidder.prices("1"), Prices{cpm("3")});
}

TEST_F(OneBidder, DayPartsAndDatesActWithoutBeingTold) {
  campaign::Campaign timed = shoes;
  timed.schedule = {world.wall() + 10s, world.wall() + 20s};
  world.put(timed);
  world.advance(9s);
  EXPECT_TRUE(bidder.campaigns.empty());
  EXPECT_EQ(world.reason("1"), "Bid window closed, expiry. It opens at 2027-01-15 08:00:10 UTC.");
  world.advance(11s);
  EXPECT_TRUE(bidder.bids_on("1"));
  world.advance(30ms);
  EXPECT_FALSE(bidder.bids_on("1"));
  EXPECT_EQ(world.reason("1"), "Bid window closed, expiry.");

  timed = runnable("2", {banner("7", "1")});
  timed.schedule.hours.emplace();
  world.put(timed);
  world.advance(6s);
  EXPECT_EQ(bidder.prices("2"), Prices{Money{}});
  EXPECT_EQ(world.reason("2"), "Daypart is not active");
}

TEST_F(OneBidder, AStoppedBidderIsStartedOnlyAfterItsPauses) {
  run(shoes);
  run(runnable("2", {banner("7", "1")}));
  bidder.stopped = true;
  world.set_reason("1", Reason::total_budget_spent);
  world.put(runnable("3", {banner("7", "1")}));
  world.restart_manager();
  world.advance(5s, [&] { ASSERT_FALSE(bidder.bids_on("1")); });
  EXPECT_TRUE(bidder.bids_on("2") && bidder.bids_on("3"));
}

TEST_F(OneBidder, APausedCreativeLosesItsWeight) {
  const auto pair = runnable("1", {banner("7", "2"), banner("8", "3")});
  world.orders.set_weights("1", "7=70,8=30");
  run(pair);
  world.stop_creative("1", pair.creatives[0]);
  world.advance(50ms);
  EXPECT_EQ(bidder.campaigns["1"].weights, "8=30");
}

TEST_F(OneBidder, WhenEveryPermitRunsOutManyDealsEndWithOneStop) {
  const std::array ids{"1", "2", "3", "4"};
  for (const char* id : ids) run(runnable(id, deals.creatives));
  for (const char* id : ids) world.set_reason(id, Reason::spend_unknown);
  world.advance(20ms);
  world.advance(10s, [&] { ASSERT_TRUE(bidder.stopped); });
  for (const char* id : ids) world.set_reason(id, Reason::run);
  world.advance(100ms);
  EXPECT_TRUE(bidder.bids_on("4"));
  EXPECT_EQ(reloads(bidder), 0);
}

TEST_F(OneBidder, PausesGoAheadOfAThousandOtherPrices) {
  campaign::Campaign large = runnable("2", {});
  for (int id = 0; id < 1000; ++id) large.creatives.push_back(banner(std::to_string(id), "1"));
  run(shoes);
  run(large);
  for (campaign::Creative& creative : large.creatives) creative.price = cpm("2");
  world.put(large);
  world.advance(50ms);
  world.set_reason("1", Reason::total_budget_spent);
  world.advance(20ms);
  EXPECT_FALSE(bidder.bids_on("1"));
  EXPECT_LT(bidder.count(Verb::set_price), 100);
}

TEST_F(OneBidder, ShortBurstsCostOnePriceEachWayAndNothingElse) {
  run(shoes);
  const int writes = world.database_writes;
  for (const Reason reason : {Reason::total_budget_committed, Reason::ahead_of_plan,
                              Reason::awaiting_slice, Reason::platform_cap_committed}) {
    world.set_reason("1", reason);
    world.advance(20ms);
    EXPECT_FALSE(bidder.bids_on("1"));
    world.advance(2s);
    world.set_reason("1", Reason::run);
    world.advance(20ms);
    EXPECT_TRUE(bidder.bids_on("1"));
    world.advance(10ms);
  }
  EXPECT_EQ(bidder.count(Verb::set_price), 8);
  EXPECT_EQ(reloads(bidder), 0);
  EXPECT_EQ(world.database_writes, writes);
}

TEST_F(OneBidder, ACampaignBetweenBurstsIsLoadedOnANewBidder) {
  world.put(shoes);
  world.set_reason("1", Reason::total_budget_committed);
  world.advance(5s);
  EXPECT_EQ(bidder.prices("1"), Prices{Money{}});
  EXPECT_TRUE(world.reason("1").starts_with("Campaign total budget is committed: 9.0 of 8.0"));
}

TEST_F(OneBidder, CreativesWithOneIdBurstAtTheLowerPriceAndLaterGetTheirOwn) {
  run(twins);
  world.set_reason("1", Reason::ahead_of_plan);
  world.advance(1min);
  world.set_reason("1", Reason::run);
  world.advance(20ms);
  EXPECT_EQ(bidder.prices("1"), (Prices{cpm("2"), cpm("2")}));
  world.advance(29s);
  EXPECT_EQ(reloads(bidder), 0);
  world.advance(5s);
  EXPECT_EQ(bidder.prices("1"), (Prices{cpm("2"), cpm("8")}));
}

TEST_F(OneBidder, DealsStayLoadedWhileACreativeWithTheSameIdIsPaced) {
  const campaign::Campaign mixed = runnable("1", {with_deals(banner("7", "2")), video("7", "8")});
  run(mixed);
  world.stop_creative("1", mixed.creatives[1], Reason::ahead_of_plan);
  world.advance(5s);
  EXPECT_EQ(bidder.prices("1"), (Prices{Money{}, Money{}}));
  world.set_reason("1", Reason::run);
  world.advance(5s);
  EXPECT_EQ(bidder.prices("1"), (Prices{cpm("2"), cpm("2")}));
  EXPECT_EQ(reloads(bidder), 0);
}

// More switches than the bidder can take, so that it always has pauses to confirm.
class ManyBursts : public OneBidder {
 protected:
  static constexpr int count = 200;

  ManyBursts() {
    for (int id = 0; id < count; ++id) world.put(runnable(std::to_string(id), shoes.creatives));
    world.put(runnable("last", shoes.creatives));
    world.advance(5min);
    bidder.command_delay = 30ms;
  }

  void burst_for(Duration time) {
    world.advance(time, [this] {
      for (int flips = 0; flips < 40; ++flips, ++turn_) {
        world.set_reason(std::to_string(turn_ % count),
                         turn_ / count % 2 == 0 ? Reason::ahead_of_plan : Reason::run);
      }
    });
  }

 private:
  int turn_ = 0;
};

TEST_F(ManyBursts, DoNotKeepACampaignFromResumingOrLoading) {
  world.set_reason("last", Reason::ahead_of_plan);
  burst_for(1s);
  ASSERT_FALSE(bidder.bids_on("last"));
  world.set_reason("last", Reason::run);
  world.put(runnable("new", shoes.creatives));
  burst_for(3s);
  EXPECT_TRUE(bidder.bids_on("last"));
  EXPECT_TRUE(bidder.bids_on("new"));
}

TEST_F(ManyBursts, DoNotKeepAStoppedBidderFromStarting) {
  world.orders.set_stopped("east", true);
  burst_for(1s);
  ASSERT_TRUE(bidder.stopped);
  world.orders.set_stopped("east", false);
  burst_for(2s);
  EXPECT_FALSE(bidder.stopped);
}

}  // namespace
}  // namespace crosstalk::fleet
