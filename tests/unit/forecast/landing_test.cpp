#include <gtest/gtest.h>

#include "csv/sheet.hpp"
#include "simulation/study.hpp"

namespace crosstalk::simulation {
namespace {

constexpr Profile web = profiles[0];
constexpr Profile in_app = profiles[1];
constexpr Profile interstitial = profiles[2];

Summary study(const Scenario& base, std::vector<Profile> notices, std::uint64_t campaigns,
              Contender contender = Contender::crosstalk) {
  const Study all{base, 5 * base.impressions, 10 * base.gone_in, std::move(notices)};
  std::vector<Outcome> outcomes;
  outcomes.reserve(campaigns);
  for (std::uint64_t index = 0; index < campaigns; ++index) {
    outcomes.push_back(run(all.campaign(index), contender));
  }
  return summarise(outcomes);
}

constexpr std::uint64_t seed = 500'000;
const Scenario fast_campaign{.seed = seed, .impressions = 2'000, .gone_in = 1min};

TEST(Landing, EndsOnTheBudgetHoweverLateNoticesCome) {
  for (const Profile& notices : {web, in_app, interstitial, profiles[3]}) {
    SCOPED_TRACE(notices.name);
    const Summary landed = study(fast_campaign, {notices}, 8);
    EXPECT_LE(landed.over_mean, 0.001);
    EXPECT_LE(landed.over_max, 0.01);
    EXPECT_LE(landed.under_mean, 0.005);
    EXPECT_LE(landed.commands, 150);
  }
}

TEST(Landing, StoppingAtTheBudgetOverspendsOnTheSameTraffic) {
  const double stopping = study(fast_campaign, {in_app}, 8, Contender::stop).over_mean;
  EXPECT_GT(stopping, 0.05);
  EXPECT_GT(study(fast_campaign, {in_app}, 8, Contender::poll).over_mean, stopping);
}

TEST(Landing, SurvivesAWinRateThatDoubles) {
  Scenario scenario = fast_campaign;
  scenario.win_rate_doubles = true;
  EXPECT_LE(study(scenario, {web, in_app, interstitial}, 12).over_max, 0.01);
}

TEST(Landing, NoticesThatStallAreChargedUntilTheyCome) {
  const Summary landed =
      study({.seed = seed, .impressions = 10'000, .notices_stall = true}, {web}, 8);
  EXPECT_LE(landed.over_max, 0.01);
  EXPECT_LE(landed.under_max, 0.01);
}

TEST(Landing, AStallOfSlowNoticesIsNotTakenForAFallInTheWinRate) {
  Scenario scenario{.impressions = 8'000, .notices = interstitial, .notices_stall = true};
  for (scenario.seed = 1'000'002; scenario.seed <= 1'000'004; ++scenario.seed) {
    EXPECT_NEAR(run(scenario, Contender::crosstalk).spent, 1, 0.01) << scenario.seed;
  }
}

TEST(Landing, WithoutBidsAFallInTrafficIsNotTakenForQuickNotices) {
  Scenario scenario{.impressions = 3'000, .gone_in = 90s, .notices = interstitial};
  scenario.shows_bids = false;
  for (const std::uint64_t misleading_seed : {8, 20, 40}) {
    scenario.seed = misleading_seed;
    EXPECT_NEAR(run(scenario, Contender::crosstalk).spent, 1, 0.015) << scenario.seed;
  }
}

TEST(Landing, WorksFromTheWinsAlone) {
  Scenario scenario = fast_campaign;
  scenario.shows_bids = false;
  const Summary landed = study(scenario, {web, in_app}, 12);
  EXPECT_LE(landed.over_max, 0.01);
  EXPECT_LE(landed.under_mean, 0.005);
}

TEST(Landing, DealsAreReloadedSeldom) {
  const Summary landed = study({.seed = seed, .gone_in = 10min, .has_deals = true}, {web}, 4);
  EXPECT_LE(landed.over_max, 0.01);
  EXPECT_LE(landed.under_max, 0.02);
  EXPECT_LE(landed.commands, 20);
}

TEST(Pacing, EvenPacingKeepsToEachSlot) {
  const Outcome day =
      run({.seed = seed, .impressions = 20'000, .gone_in = 2h, .pacing = Pacing::even},
          Contender::crosstalk);
  EXPECT_LE(day.slot_error, 0.03);
  EXPECT_NEAR(day.spent, 1, 0.005);
  EXPECT_LE(day.commands, 2 * (24h / 30s) + 100);
}

TEST(Pacing, TheSecondDayFollowsTheTrafficOfTheFirst) {
  const Outcome day =
      run({.seed = seed, .impressions = 20'000, .gone_in = 20min, .pacing = Pacing::traffic},
          Contender::crosstalk);
  EXPECT_LE(day.slot_error, 0.12);  // An even plan would be off by 0.35.
  EXPECT_NEAR(day.spent, 1, 0.005);
}

TEST(Recording, GivesPricesAndMinutesWithAMeanOfOne) {
  const Recording recording = Recording::read(
      "Wins\n\nTime;Paid price\n2026-03-01 "
      "10:00:05;\"1,5\"\n1772359210;0,5\n2026-03-01T10:01:30Z;1,0\n");
  EXPECT_EQ(recording.prices, (std::vector{0.5, 1.0, 1.5}));
  EXPECT_EQ(recording.rates, (std::vector{2 / 1.5, 1 / 1.5}));
  EXPECT_THROW(Recording::read("time,price\n1/2/2026,3\n"), csv::Unreadable);
  EXPECT_THROW(Recording::read("time,price\n"), csv::Unreadable);
}

}  // namespace
}  // namespace crosstalk::simulation
