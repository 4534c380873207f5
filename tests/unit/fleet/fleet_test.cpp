#include <gtest/gtest.h>

#include "world.hpp"

namespace crosstalk::fleet {
namespace {

using budget::Reason;
using protocol::Verb;
using Prices = std::vector<Money>;

std::ptrdiff_t reloads(const FakeBidder& bidder) {
  return bidder.count(Verb::add_campaign) + bidder.count(Verb::add_campaigns) +
         bidder.count(Verb::delete_campaign);
}

campaign::Campaign renamed(campaign::Campaign campaign, std::string name) {
  campaign.name = std::move(name);
  return campaign;
}

class OneBidder : public testing::Test {
 protected:
  // Leaves the bidder running it, with no commands on record.
  void run(const campaign::Campaign& campaign) {
    world.put(campaign);
    world.advance(5s);
    ASSERT_TRUE(bidder.bids_on(campaign.id));
    bidder.received.clear();
  }

  World world;
  FakeBidder& bidder = world.add_bidder("east");
  const campaign::Campaign shoes = runnable("1", {banner("7", "2.5")});
  const campaign::Campaign twins = runnable("1", {banner("7", "2"), video("7", "8")});
  const campaign::Campaign deals = runnable("1", {with_deals(banner("7", "2")), banner("8", "3")});
};

TEST_F(OneBidder, ACampaignIsAddedAtZeroAndRaisedAfterTheAnswer) {
  world.put(shoes);
  world.advance(5s, [&] { ASSERT_FALSE(bidder.reloads_under_way > 0 && bidder.bids_on("1")); });
  EXPECT_EQ(bidder.prices("1"), Prices{cpm("2.5")});
  EXPECT_EQ(bidder.keys["users-database"], "[]");
  EXPECT_EQ(bidder.keys["bidderspool"], R"(["east"])");
}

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

TEST_F(OneBidder, TheAddWaitsUntilTheListHasArrived) {
  run(shoes);
  bidder.context_delay = 3s;
  world.put(renamed(shoes, "second"));
  world.advance(500ms);
  world.put(renamed(shoes, "third"));
  world.advance(10s, [&] { ASSERT_NE(bidder.campaigns["1"].name, "second"); });
  EXPECT_EQ(bidder.campaigns["1"].name, "third");
  EXPECT_EQ(reloads(bidder), 1);
}

TEST_F(OneBidder, AnEditedCampaignDoesNotResumeWithItsOldTargeting) {
  run(shoes);
  world.set_reason("1", Reason::total_budget_spent);
  world.advance(1s);
  world.put(renamed(shoes, "narrower"));
  world.set_reason("1", Reason::run);
  world.advance(
      5s, [&] { ASSERT_FALSE(bidder.bids_on("1") && bidder.campaigns["1"].name == "first"); });
  EXPECT_TRUE(bidder.bids_on("1"));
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

TEST_F(OneBidder, ARestartedBidderGetsAllThatCanSpendInOneList) {
  for (const char* id : {"1", "2", "3"}) run(runnable(id, {banner("7", "1")}));
  world.set_reason("3", Reason::total_budget_spent);
  world.restart(bidder);
  world.advance(3s);
  EXPECT_TRUE(bidder.bids_on("1") && bidder.bids_on("2"));
  EXPECT_FALSE(bidder.campaigns.contains("3"));
  EXPECT_EQ(reloads(bidder), 1);
}

TEST_F(OneBidder, WhatBidsAsSoonAsItIsLoadedIsNeverInAList) {
  world.put(deals);
  for (const char* id : {"2", "3"}) world.put(runnable(id, {banner("7", "1")}));
  world.advance(5s);
  const auto list =
      std::ranges::find(bidder.received, Verb::add_campaigns, &protocol::Command::verb);
  ASSERT_NE(list, bidder.received.end());
  EXPECT_EQ(list->target, "2,3");
  EXPECT_TRUE(bidder.bids_on("1"));
}

TEST_F(OneBidder, APausedCreativeLosesItsWeight) {
  const auto pair = runnable("1", {banner("7", "2"), banner("8", "3")});
  world.orders.set_weights("1", "7=70,8=30");
  run(pair);
  world.stop_creative("1", pair.creatives[0]);
  world.advance(50ms);
  EXPECT_EQ(bidder.campaigns["1"].weights, "8=30");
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

TEST_F(OneBidder, ACampaignThatNobodyWantsIsUnloaded) {
  bidder.campaigns["stray"] = {.creatives = {{"1", cpm("5")}}};
  world.advance(3s);
  EXPECT_TRUE(bidder.campaigns.empty());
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
  world.announce_start(bidder);
  world.advance(30ms);
  world.advance(5s, stays_stopped);
  world.restart(bidder);
  world.advance(5s, stays_stopped);

  world.orders.set_stopped("east", false);
  world.advance(5s);
  EXPECT_TRUE(bidder.bids_on("1") && bidder.bids_on("2"));
}

TEST_F(OneBidder, WeightsAndListsComeBackAfterAReload) {
  world.orders.set_weights("1", "7=100");
  world.orders.load_list("$sites", "load S3 set $sites key", world.wall());
  run(shoes);
  world.restart(bidder);
  world.advance(5s);
  EXPECT_EQ(bidder.campaigns["1"].weights, "7=100");
  const auto first = [&](Verb verb) {
    return std::ranges::find(bidder.received, verb, &protocol::Command::verb);
  };
  EXPECT_EQ(bidder.count(Verb::load_list), 1);
  EXPECT_LT(first(Verb::load_list), first(Verb::add_campaign));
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

TEST(ManyBidders, EditsRollAcrossThemButDealsEndOnAllAtOnce) {
  World world;
  std::vector<FakeBidder*> bidders;
  for (const char* name : {"a", "b", "c", "d"}) bidders.push_back(&world.add_bidder(name));
  const auto count = [&](auto test) { return std::ranges::count_if(bidders, test); };
  const auto campaign = runnable("1", {with_deals(banner("7", "2"))});
  world.put(campaign);
  world.advance(3s);

  world.put(renamed(campaign, "second"));
  world.advance(
      5s, [&] { ASSERT_LE(count([](auto* bidder) { return bidder->reloads_under_way > 0; }), 2); });
  EXPECT_EQ(count([](auto* bidder) { return bidder->campaigns["1"].name == "second"; }), 4);

  world.set_reason("1", Reason::spend_unknown);
  world.advance(1100ms);
  EXPECT_EQ(count([](auto* bidder) { return bidder->bids_on("1"); }), 0);
}

TEST(ManyBidders, ADeadOneDoesNotHoldUpTheOthers) {
  World world;
  FakeBidder& dead = world.add_bidder("a");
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
