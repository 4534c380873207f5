#include "one_bidder.hpp"

namespace crosstalk::fleet {
namespace {

TEST_F(OneBidder, ACampaignIsAddedAtZeroAndRaisedAfterTheAnswer) {
  world.put(shoes);
  world.advance(5s, [&] { ASSERT_FALSE(bidder.reloads_under_way > 0 && bidder.bids_on("1")); });
  EXPECT_EQ(bidder.prices("1"), Prices{cpm("2.5")});
  EXPECT_EQ(bidder.keys["users-database"], "[]");
  EXPECT_EQ(bidder.keys["bidderspool"], R"(["east"])");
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

TEST_F(OneBidder, ListsFillANewBidderButDoNotHaltOneThatIsFull) {
  const auto put = [&](int first, int last) {
    for (int id = first; id <= last; ++id)
      world.put(runnable(std::to_string(id), {banner("7", "1")}));
    world.advance(20s);
    EXPECT_EQ(bidder.campaigns.size(), last);
  };
  put(1, 150);
  EXPECT_EQ(bidder.count(Verb::add_campaigns), 3);
  EXPECT_EQ(bidder.count(Verb::add_campaign), 0);
  put(151, 154);
  EXPECT_EQ(bidder.count(Verb::add_campaign), 4);
}

TEST_F(OneBidder, ACampaignThatNobodyWantsIsUnloaded) {
  bidder.campaigns["stray"] = {.creatives = {{"1", cpm("5")}}};
  world.advance(3s);
  EXPECT_TRUE(bidder.campaigns.empty());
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

TEST_F(OneBidder, ACampaignRunsOnlyWhileTheBidderHasItsBlocklist) {
  campaign::Campaign guarded = shoes;
  guarded.attributes = {campaign::SharedNodes{R"({"op":"NOT_MEMBER","value":"$sites"})"}};
  bidder.lists = "$other";
  world.put(guarded);
  world.advance(10s, [&] { ASSERT_FALSE(bidder.bids_on("1")); });
  EXPECT_EQ(world.view_of(bidder).holdings().missing_list("1"), "$sites");

  bidder.lists = "$other $sites";
  world.advance(5s);
  EXPECT_TRUE(bidder.bids_on("1"));
  bidder.received.clear();
  world.restart_manager();
  world.advance(5s, [&] { ASSERT_TRUE(bidder.bids_on("1")); });
  EXPECT_EQ(reloads(bidder), 0);

  bidder.lists = "";
  world.advance(2100ms);
  EXPECT_FALSE(bidder.bids_on("1"));
}

TEST_F(OneBidder, AnAddThatAnEarlierManagerLeftUnderWayIsFound) {
  world.put(deals);
  while (bidder.reloads_under_way == 0) world.advance(10ms);
  world.set_reason("1", Reason::total_budget_spent);
  world.restart_manager();
  world.advance(5s);
  EXPECT_FALSE(bidder.bids_on("1"));
}

TEST_F(OneBidder, OfflineCampaignsOfAnotherManagerPauseBeforeTheirTurnToBeDeleted) {
  for (const char* id : {"1", "2", "3"}) {
    campaign::Campaign offline = runnable(id, {banner("7", "2")});
    offline.runnable = false;
    world.put(offline);
    bidder.campaigns[id] = {.creatives = {{"7", cpm("2")}}};
  }
  world.put(runnable("4", {banner("7", "2")}));
  world.put(runnable("5", {with_deals(banner("7", "2"))}));
  world.set_reason("5", Reason::total_budget_spent);
  bidder.campaigns["5"] = {.creatives = {{"7", cpm("2"), true}}};
  world.advance(500ms);
  EXPECT_FALSE(bidder.bids_on("3"));
  world.advance(1s);
  EXPECT_FALSE(bidder.bids_on("5")) << "No price stops it, so it goes first.";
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

}  // namespace
}  // namespace crosstalk::fleet
