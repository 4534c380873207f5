#include "one_bidder.hpp"

namespace crosstalk::fleet {
namespace {

TEST_F(OneBidder, ARestartOfTheManagerWithNoEditsSendsNoAdd) {
  run(twins);
  run(runnable("2", deals.creatives));
  world.restart_manager();
  world.advance(20s, [&] { ASSERT_TRUE(bidder.bids_on("1") && bidder.bids_on("2")); });
  EXPECT_EQ(reloads(bidder), 0);
}

TEST_F(OneBidder, AnEditMadeWhileTheManagerWasAwayIsSent) {
  run(shoes);
  world.put(renamed(shoes, "second"));
  world.restart_manager();
  world.advance(5s);
  EXPECT_EQ(bidder.campaigns["1"].name, "second");
}

TEST_F(OneBidder, ARestartedBidderGetsAllThatCanSpendInOneList) {
  for (const char* id : {"1", "2", "3"}) run(runnable(id, {banner("7", "1")}));
  world.set_reason("3", Reason::total_budget_spent);
  world.restart(bidder);
  world.advance(3s);
  EXPECT_TRUE(bidder.bids_on("1") && bidder.bids_on("2"));
  EXPECT_FALSE(bidder.campaigns.contains("3"));
  EXPECT_EQ(reloads(bidder), 1);
}

TEST_F(OneBidder, AResumeThatLandsAfterThePauseIsUndone) {
  run(shoes);
  world.set_reason("1", Reason::hourly_budget_spent);
  world.advance(1s);
  bidder.command_delay = 2s;
  world.set_reason("1", Reason::run);
  world.advance(10ms);
  bidder.command_delay = 1ms;
  world.set_reason("1", Reason::total_budget_spent);
  world.advance(1900ms);
  world.loss = 1;  // So the late resume's answer never comes.
  world.advance(500ms);
  world.loss = 0;
  ASSERT_TRUE(bidder.bids_on("1"));
  world.advance(2s);
  EXPECT_FALSE(bidder.bids_on("1"));
}

TEST_F(OneBidder, TheDeadmanKeyIsWithheldWhileALiveBidderIgnoresAPause) {
  run(shoes);
  bidder.obeys = false;
  world.set_reason("1", Reason::total_budget_spent);
  world.advance(30s);
  bidder.keys.clear();
  world.advance(30s);
  EXPECT_FALSE(bidder.keys.contains("accountingsystem"));
  world.restart(bidder);
  world.advance(1s);
  EXPECT_TRUE(bidder.keys.contains("accountingsystem"));
}

TEST_F(OneBidder, ACampaignEditedWhileTheManagerWasAwayDoesNotResumeInItsOldForm) {
  run(shoes);
  world.set_reason("1", Reason::daily_budget_spent);
  world.advance(1s);
  world.put(renamed(shoes, "narrower"));
  world.set_reason("1", Reason::run);
  world.restart_manager();
  world.advance(
      5s, [&] { ASSERT_FALSE(bidder.bids_on("1") && bidder.campaigns["1"].name == "first"); });
  EXPECT_TRUE(bidder.bids_on("1"));
}

TEST_F(OneBidder, WhatTheJavaManagerLoadedRunsOnUntilItIsReplaced) {
  bidder.campaigns["1"] = {.name = "java", .creatives = {{"7", cpm("2.5")}}};
  world.put(shoes);
  world.advance(900ms, [&] { ASSERT_TRUE(bidder.bids_on("1")); });
  world.advance(2s);
  EXPECT_EQ(bidder.campaigns["1"].name, "first");
}

TEST_F(OneBidder, WeightsThatEndedWhileTheManagerWasAwayAreCleared) {
  const auto pair = runnable("1", {banner("7", "2"), banner("8", "3")});
  world.orders.set_weights("1", "7=100");
  run(pair);
  world.stop_creative("1", pair.creatives[0]);
  world.restart_manager();
  world.advance(1s);
  EXPECT_EQ(bidder.campaigns["1"].weights, "");
}

TEST_F(OneBidder, AnAddThatFailsIsKnownAndTriedLessAndLessOften) {
  bidder.refuses_adds = true;
  world.put(shoes);
  world.advance(60s);
  EXPECT_TRUE(world.view_of(bidder).has_failed_to_load("1"));
  EXPECT_EQ(bidder.count(Verb::add_campaign), 6);
  bidder.refuses_adds = false;
  world.advance(60s);
  EXPECT_TRUE(bidder.bids_on("1"));
  EXPECT_FALSE(world.view_of(bidder).has_failed_to_load("1"));
}

TEST_F(OneBidder, WithoutTheDatabaseItStillPausesAndStillLoadsARestartedBidder) {
  run(shoes);
  run(runnable("2", {banner("7", "1")}));
  world.database_up = false;
  world.set_reason("1", Reason::hourly_budget_spent);
  world.advance(20ms);
  EXPECT_FALSE(bidder.bids_on("1"));
  world.restart(bidder);
  world.advance(5s);
  EXPECT_TRUE(bidder.bids_on("2"));
}

TEST_F(OneBidder, AnOperatorsStopOutlivesAddsRestartsAndTheDeadmanKeysReturn) {
  run(shoes);
  world.orders.set_stopped("", true);
  world.advance(20ms);
  const auto stays_stopped = [&] { ASSERT_FALSE(bidder.bids_on("1") || bidder.bids_on("2")); };
  world.put(runnable("2", {banner("7", "1")}));
  world.advance(5s, stays_stopped);
  world.restart_manager();
  world.advance(5s, stays_stopped);
  bidder.announce(false);
  world.advance(30ms);
  world.advance(5s, stays_stopped);
  world.restart(bidder);
  world.advance(5s, stays_stopped);

  world.orders.set_stopped("east", false);
  world.advance(5s);
  EXPECT_TRUE(bidder.bids_on("1") && bidder.bids_on("2"));
}

TEST_F(OneBidder, IsStoppedWhileALostAnswerToAnAddHoldsUpTheEndOfItsDeals) {
  world.put(deals);
  world.advance(1s);
  world.loss = 1;
  world.advance(1s);
  world.loss = 0;
  ASSERT_TRUE(bidder.bids_on("1"));
  world.set_reason("1", Reason::total_budget_spent);
  world.advance(1500ms);
  world.advance(15s, [&] { ASSERT_FALSE(bidder.bids_on("1")); });
  EXPECT_FALSE(bidder.stopped);
}

TEST_F(OneBidder, IsStoppedForALostAnswerToAnAddAlsoAfterAPauseWentUnanswered) {
  run(runnable("2", {banner("7", "2")}));
  world.put(deals);
  world.advance(1s);
  world.loss = 1;
  world.set_reason("2", Reason::total_budget_spent);
  world.advance(2s);
  world.loss = 0;
  ASSERT_TRUE(bidder.bids_on("1"));
  world.set_reason("1", Reason::total_budget_spent);
  world.advance(1500ms);
  world.advance(15s, [&] { ASSERT_FALSE(bidder.bids_on("1")); });
}

TEST_F(OneBidder, AnEarlierManagersLastResumeDoesNotUndoAPause) {
  run(shoes);
  world.set_reason("1", Reason::ahead_of_plan);
  world.advance(1s);
  bidder.command_delay = 80ms;
  world.set_reason("1", Reason::run);
  world.advance(10ms);
  bidder.command_delay = 1ms;
  world.set_reason("1", Reason::total_budget_spent);
  world.restart_manager();
  world.advance(1s);
  EXPECT_FALSE(bidder.bids_on("1"));
}

TEST(ManyBidders, ADeadOneDoesNotHoldUpTheOthers) {
  World world;
  LinkedBidder& dead = world.add_bidder("a");
  FakeBidder& live = world.add_bidder("b");
  world.put(runnable("1", {banner("7", "2")}));
  world.advance(3s);
  dead.alive = false;
  world.put(runnable("2", {banner("7", "2")}));
  world.advance(4s);
  EXPECT_TRUE(live.bids_on("2"));
}

TEST(ManyBidders, AllReachThePlanOnceFaultsEnd) {
  const std::vector<std::vector<campaign::Creative>> kinds{
      {banner("7", "2")},
      {banner("7", "3"), banner("8", "4")},
      {banner("7", "2"), video("7", "8")},
      {with_deals(banner("7", "2")), video("7", "5")}};
  for (unsigned seed = 1; seed <= 50; ++seed) {
    SCOPED_TRACE(testing::Message{} << "seed " << seed);
    World world{seed};
    std::mt19937 random{seed};
    const std::array bidders{&world.add_bidder("a"), &world.add_bidder("b")};
    world.loss = 0.1;
    for (int event = 0; event < 40; ++event) {
      const std::string id = std::to_string(random() % 3);
      switch (random() % 12) {
        case 0:
          world.restart_manager();
          break;
        case 1:
          world.restart(*bidders.at(random() % 2));
          break;
        case 2:
          world.remove(id);
          break;
        case 3:
          world.database_up = !world.database_up;
          break;
        case 4:
        case 5:
          world.set_reason(id, static_cast<Reason>(random() % 5));
          break;
        case 6:
        case 7:
          world.set_reason(id, Reason::run);
          break;
        default:
          world.put(renamed(runnable(id, kinds.at(random() % 4)), std::to_string(random() % 2)));
      }
      world.advance(Duration{random() % 2000});
    }
    world.loss = 0;
    world.database_up = true;
    world.advance(60s);

    for (const FakeBidder* bidder : bidders) {
      for (const std::string id : {"0", "1", "2"}) {
        const WantedPtr wanted = world.plan.wanted(id);
        if (!wanted || !wanted->may_spend) {
          EXPECT_FALSE(bidder->bids_on(id));
          continue;
        }
        Prices expected;
        for (const auto& price : wanted->prices) expected.push_back(price.value());
        ASSERT_EQ(bidder->prices(id), expected);
        EXPECT_EQ(bidder->campaigns.at(id).name, wanted->campaign->name);
        EXPECT_TRUE(bidder->bids_on(id));
      }
    }
  }
}

}  // namespace
}  // namespace crosstalk::fleet
