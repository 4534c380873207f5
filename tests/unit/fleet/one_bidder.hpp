#pragma once

#include <gtest/gtest.h>

#include "world.hpp"

namespace crosstalk::fleet {

using budget::Reason;
using protocol::Verb;
using Prices = std::vector<Money>;

inline std::ptrdiff_t reloads(const FakeBidder& bidder) {
  return bidder.count(Verb::add_campaign) + bidder.count(Verb::add_campaigns) +
         bidder.count(Verb::delete_campaign);
}

inline campaign::Campaign renamed(campaign::Campaign campaign, std::string name) {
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
  LinkedBidder& bidder = world.add_bidder("east");
  const campaign::Campaign shoes = runnable("1", {banner("7", "2.5")});
  const campaign::Campaign twins = runnable("1", {banner("7", "2"), video("7", "8")});
  const campaign::Campaign deals = runnable("1", {with_deals(banner("7", "2")), banner("8", "3")});
};

}  // namespace crosstalk::fleet
