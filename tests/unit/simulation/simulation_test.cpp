#include <gtest/gtest.h>

#include "simulation/seed.hpp"

namespace crosstalk::sim {
namespace {

TEST(Simulation, FixedSeedsKeepEveryPromiseAndReachEveryFault) {
  Reach reach;
  for (std::uint64_t seed = 1; seed <= 400; ++seed) {
    const Outcome outcome = run(seed);
    EXPECT_TRUE(outcome.failure.empty()) << describe_failure(seed, outcome);
    for (const auto& [what, count] : outcome.reach) reach[what] += count;
  }
  for (const std::string_view what : {"limits spent",
                                      "limits spent under faults",
                                      "predicted landings within the limit",
                                      "operators' stops held",
                                      "midnights",
                                      "clock jumps",
                                      "crashes",
                                      "crashes right after a commit",
                                      "freezes",
                                      "unclear commits",
                                      "writes fenced off",
                                      "controllers' new epochs",
                                      "leases handed over",
                                      "leases lapsed",
                                      "rebalances",
                                      "messages lost",
                                      "messages repeated",
                                      "messages overtaken",
                                      "wins repeated",
                                      "dead letters",
                                      "corrections"}) {
    EXPECT_GT(reach[what], 0) << what;
  }
}

TEST(Simulation, AManagerThatLedWithoutALeaseClaimsOneWhenTheStoreComes) {
  const Outcome outcome = run(17020, true);
  ASSERT_NE(outcome.trace.find("without a lease"), std::string::npos) << "Find another seed.";
  EXPECT_EQ(outcome.failure, "");
}

TEST(Simulation, BidsThatWentUnseenDoNotMakeMissingSpendGrowWithoutEnd) {
  EXPECT_EQ(run(82297).failure, "");
}

TEST(Simulation, ASeedReplaysIdentically) {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    SCOPED_TRACE(seed);
    const Outcome first = run(seed, true);
    EXPECT_NE(run(seed + 1, true).trace, first.trace);
    EXPECT_TRUE(run(seed, true) == first);
    EXPECT_EQ(run(seed).reach, first.reach) << "The trace itself must change nothing.";
  }
}

}  // namespace
}  // namespace crosstalk::sim
