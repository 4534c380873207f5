#include <gtest/gtest.h>

#include "protocol/context.hpp"
#include "world.hpp"

namespace crosstalk::fleet {
namespace {

struct ListCounter : Wire {
  std::string next_id() override { return "id"; }
  void send(const protocol::Command& /*command*/) override {}
  void set(std::string_view key, std::string_view json, Duration /*life*/) override {
    if (key == protocol::campaigns_key) lists.emplace_back(json);
  }

  std::vector<std::string> lists;
};

TEST(LargeFleet, AddsToALongListAreGatheredAndNoneWaitsLong) {
  World world;
  ListCounter wire;
  CampaignList list{wire};
  SteadyTime now;
  CampaignList::Revision last = 0;
  for (int number = 0; number < 100; ++number) {
    world.put(runnable(std::to_string(number), {banner("7", "2")}));
    last = list.add({world.plan.wanted(std::to_string(number))});
    list.step(now += 1ms);
  }
  EXPECT_LT(list.published(), last);
  list.step(now + 250ms);
  EXPECT_EQ(list.published(), last);
  EXPECT_LE(wire.lists.size(), 8);
  EXPECT_NE(wire.lists.back().find(R"("adId":"99")"), std::string::npos);

  // It is full, but another bidder can load what is there without its being sent again.
  world.put(runnable("100", {banner("7", "2")}));
  EXPECT_FALSE(list.accepts(*world.plan.wanted("100")));
  ASSERT_TRUE(list.accepts(*world.plan.wanted("99")));
  EXPECT_EQ(list.add({world.plan.wanted("99")}), last);
}

TEST(LargeFleet, AFillingBidderIsListedLessOftenAsItGrowsAndWhatItSkippedIsAdded) {
  constexpr int campaigns = 2000;
  World world;
  for (int id = 0; id < campaigns; ++id)
    world.put(runnable(std::to_string(id), {banner("7", "2")}));
  LinkedBidder& bidder = world.add_bidder("one");
  while (std::ssize(bidder.campaigns) < campaigns / 2) world.advance(100ms);
  bidder.refuses_adds = true;
  world.advance(2s);
  bidder.refuses_adds = false;
  world.advance(10min);

  EXPECT_EQ(bidder.campaigns.size(), campaigns);
  for (const auto& [id, campaign] : bidder.campaigns) ASSERT_TRUE(bidder.bids_on(id)) << id;
  EXPECT_LT(bidder.count(protocol::Verb::list_campaigns),
            bidder.count(protocol::Verb::add_campaigns));
}

TEST(LargeFleet, SharesTheRoomForUnansweredPauses) {
  constexpr int campaigns = 20;
  World world;
  for (int id = 0; id < campaigns; ++id)
    world.put(runnable(std::to_string(id), {banner("7", "2")}));
  std::vector<LinkedBidder*> bidders(128);
  for (LinkedBidder*& bidder : bidders)
    bidder = &world.add_bidder(std::to_string(&bidder - bidders.data()));
  world.advance(2s);
  for (LinkedBidder* bidder : bidders) {
    ASSERT_TRUE(bidder->bids_on("9"));
    bidder->received.clear();
    bidder->command_delay = 100ms;
  }

  for (int id = 0; id < campaigns; ++id)
    world.set_reason(std::to_string(id), budget::Reason::spend_unknown);
  world.advance(150ms);
  for (const LinkedBidder* bidder : bidders)
    EXPECT_EQ(bidder->count(protocol::Verb::set_price), 16);
  world.advance(150ms);
  for (const LinkedBidder* bidder : bidders) EXPECT_FALSE(bidder->bids_on("9"));
}

}  // namespace
}  // namespace crosstalk::fleet
