#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "budget/judge.hpp"
#include "budget/permits.hpp"
#include "flight/tracker.hpp"
#include "notebook/knowledge.hpp"
#include "simulation/dice.hpp"

namespace crosstalk::budget {
namespace {

constexpr WallTime noon = std::chrono::sys_days{std::chrono::year{2026} / 3 / 2} + 12h;
constexpr Money cents(std::int64_t count) { return Money::from_nanos(count * 10'000'000); }

CampaignTerms campaign(const std::string& id, Limits limits = {}) {
  return {id, limits, {{.id = "7", .highest_price = cents(1)}}};
}

// A region whose creatives each make ten bids a tick while they may, and win half at a cent.
class Region {
 public:
  explicit Region(const std::string& name = "US", Policy policy = {})
      : slices{name}, judge_{policy} {}

  void set(const CampaignTerms& terms) {
    book.note_prices(terms);
    judge_.set(terms);
    terms_.push_back(terms);
  }

  void tick() {
    now = {now.wall + 100ms, now.steady + 100ms};
    for (const CampaignTerms& terms : terms_) {
      for (const CreativeTerms& creative : terms.creatives) {
        if (has_traffic && terms.id != lacks_traffic && runs(terms.id, creative.id))
          bid(terms.id, creative.id);
      }
    }
    if (!bidders_are_cut_off) {
      for (const Bid& made : std::exchange(unwritten_, {})) {
        tracker_.count_bid({made.campaign, made.creative, made.request}, now.wall);
        tracker_.watch_bid({made.campaign, made.creative, made.request}, now.wall);
      }
    }
    while (!notices_.empty() && notices_.begin()->first <= now.wall && !notices_are_held &&
           !bidders_are_cut_off) {
      notice(notices_.extract(notices_.begin()).mapped());
    }
    tracker_.age_to(now.wall);
    for (const auto& sighting : tracker_.take_news(now.wall))
      forecasts.add(sighting, book.prices(), now.wall);
    if (now.steady.time_since_epoch() % 1s == 0ms) forecasts.learn(evidence().view(now));
    judge_.touch(book.take_touched());
    judge_.touch(forecasts.take_touched());
    judge_.disturb(slices.take_touched());
    if (controller_is_up) {
      for (Permit& permit : judge_.review(evidence(), now))
        permits.grant(std::move(permit), now.steady);
      permits.renew(now.steady, now.steady);
    }
    permits.review(now.steady);
  }
  void advance(Duration time) {
    for (; time > 0ms; time -= 100ms) tick();
  }

  bool runs(const std::string& id, const std::string& creative = "7") const {
    const Standing& standing = permits.standing(id);
    return standing.campaign.reason == Reason::run &&
           std::ranges::count(standing.stopped_creatives, creative, &CreativeVerdict::id) == 0;
  }
  Reason reason(const std::string& id) const { return permits.standing(id).campaign.reason; }
  Forecast forecast(const std::string& id) { return judge_.forecast({id}, evidence(), now); }

  Now now{noon};
  Book book{{}, noon};
  Forecasts forecasts;
  Slices slices;
  Permits permits;
  Duration delay = 1s;
  bool controller_is_up = true;
  bool has_traffic = true;
  std::string lacks_traffic;
  bool sees_bids = true;
  bool notices_are_held = false;
  bool bidders_are_cut_off = false;    // From Kafka, which goes on answering everybody else.
  std::map<std::string, double> owed;  // In cents, by campaign.
  std::map<std::string, double> owed_by_creative;

 private:
  struct Bid {
    std::string campaign, creative, request;
  };

  Evidence evidence() {
    return {book, forecasts, &slices, now.steady,
            sees_bids ? std::optional{now.steady} : std::nullopt};
  }

  void bid(const std::string& id, const std::string& creative) {
    for (int count = 0; count < 10; ++count) {
      const Bid made{id, creative, std::to_string(++requests_)};
      if (sees_bids) unwritten_.push_back(made);
      if (count % 2 == 0) continue;
      notices_.emplace(now.wall + delay, made);
      ++owed[id];
      ++owed_by_creative[creative];
    }
  }

  void notice(const Bid& won) {
    tracker_.note_win({won.campaign, won.creative, won.request}, now.wall);
    const wins::Line line{
        {won.campaign, won.creative, wins::AdType::banner, "", book.periods(now.wall).hour},
        {cents(1), 1}};
    book.take({.lines = {line}}, now.wall);
    forecasts.add(line, book.prices(), now.wall);
  }

  Judge judge_;
  flight::Tracker tracker_;
  std::vector<CampaignTerms> terms_;
  std::multimap<WallTime, Bid> notices_;
  std::vector<Bid> unwritten_;
  int requests_ = 0;
};

TEST(Forecast, ACampaignWithoutTrafficRunsHoweverSmallItsBudget) {
  Region region;
  region.has_traffic = false;
  region.set(campaign("1", {.total = Money::from_nanos(1)}));
  region.advance(1min);
  EXPECT_TRUE(region.runs("1"));
  EXPECT_EQ(region.forecast("1"), Forecast{});
}

TEST(Forecast, NoticesThatAllComeAfterTheSameLongDelayNeitherOverspendNorAlarm) {
  for (const Duration delay : {5s, 10s, 20s, 33s, 60s}) {
    SCOPED_TRACE(delay.count());
    Region region;
    region.delay = delay;
    region.set(campaign("1", {.total = cents(3'000)}));
    region.advance(40min);
    EXPECT_NEAR(region.owed["1"], 3'000, 30);
    EXPECT_EQ(region.forecast("1").missing, Money{});
  }
}

TEST(Forecast, TheSilenceAfterPromptNoticesIsNoStall) {
  for (const Duration delay : {0ms, 100ms, 300ms, 600ms, 1100ms}) {
    for (const int budget : {300, 600, 1'000}) {
      SCOPED_TRACE(testing::Message() << delay.count() << " ms, " << budget << " cents");
      Region region;
      region.delay = delay;
      region.set(campaign("1", {.total = cents(budget)}));
      region.advance(100s);
      EXPECT_GE(region.owed["1"], 0.9 * budget);
    }
  }
}

TEST(Forecast, ABacklogOfWinsAtTheStartRaisesNoAlarm) {
  Region region;
  region.set(campaign("1"));
  region.advance(300ms);
  const wins::Line backlog{{"1", "7", wins::AdType::banner, "", noon}, {cents(5'000), 5'000}};
  region.forecasts.add(backlog, region.book.prices(), region.now.wall);
  for (int second = 0; second < 60; ++second) {
    region.advance(1s);
    ASSERT_EQ(region.forecast("1").missing, Money{}) << second;
  }
}

TEST(Forecast, ShowsWhatIsInFlightAndWhenTheBudgetEnds) {
  Region region;
  region.set(campaign("1", {.total = cents(100'000)}));
  region.advance(10min);
  const Forecast forecast = region.forecast("1");
  EXPECT_NEAR(nanos(forecast.in_flight) / nanos(cents(1)), 70, 30);  // A second's, and some doubt.
  EXPECT_GT(forecast.margin, forecast.in_flight);
  EXPECT_NEAR(seconds(forecast.ends_at.value_or(noon) - noon), 2'000, 60);
}

TEST(Forecast, AnHourlyLimitIsLandedOnAndOpensAgain) {
  Region region;
  region.set(campaign("1", {.hourly = cents(2'000)}));
  region.advance(59min);
  EXPECT_NEAR(region.owed["1"], 2'000, 10);
  EXPECT_FALSE(region.runs("1"));
  region.advance(11min);
  EXPECT_NEAR(region.owed["1"], 4'000, 20);
}

TEST(Forecast, ACreativeLandsOnItsOwnLimitWhileTheOtherRunsOn) {
  Region region;
  CampaignTerms terms = campaign("1");
  terms.creatives.push_back(
      {.id = "8", .highest_price = cents(1), .limits = {.daily = cents(2'000)}});
  region.set(terms);
  region.advance(10min);
  EXPECT_NEAR(region.owed_by_creative["8"], 2'000, 10);
  EXPECT_NEAR(region.owed_by_creative["7"], 30'000, 10);
}

TEST(Forecast, LostNoticesAreChargedUntilAnOperatorReleasesThem) {
  Region region;
  region.set(campaign("1", {.total = cents(20'000)}));
  region.advance(3min);
  region.notices_are_held = true;
  region.advance(30min);
  EXPECT_EQ(region.reason("1"), Reason::total_budget_committed);
  EXPECT_NEAR(region.owed["1"], 20'000, 400);
  const Money missing = region.forecast("1").missing;
  EXPECT_NEAR(nanos(missing) / nanos(cents(1)), 11'000, 400);

  EXPECT_EQ(region.forecasts.release("1", region.now.wall), missing);
  region.advance(2s);
  EXPECT_TRUE(region.runs("1"));
}

TEST(Forecast, BiddersThatCannotReachKafkaNeitherOverspendNorLeaveMoney) {
  for (const Duration left : {2s, 5s, 20s, 60s}) {
    SCOPED_TRACE(left.count());
    Region region;
    region.delay = 0s;
    region.set(campaign("1", {.total = cents(5'000)}));
    region.advance(100s - left);
    region.bidders_are_cut_off = true;
    region.advance(90s);
    EXPECT_LE(region.owed["1"], 5'010);
    region.bidders_are_cut_off = false;
    region.advance(20min);
    EXPECT_NEAR(region.owed["1"], 5'000, 10);
  }
}

TEST(Forecast, AnEndOfAllTrafficHoldsACampaignBackForOnlySomeMinutes) {
  Region region;
  region.delay = 0s;
  region.set(campaign("1", {.total = cents(5'000)}));
  region.advance(80s);
  region.has_traffic = false;
  region.advance(1min);
  EXPECT_EQ(region.reason("1"), Reason::total_budget_committed);
  region.advance(2min);
  EXPECT_TRUE(region.runs("1"));
}

TEST(Forecast, ACampaignWithoutTrafficIsNotHeldBackWhileOthersBidsCome) {
  Region region;
  region.delay = 0s;
  region.set(campaign("1", {.total = cents(5'000)}));
  region.set(campaign("2"));
  region.advance(80s);
  region.lacks_traffic = "1";
  for (int second = 0; second < 60; ++second) {
    region.advance(1s);
    ASSERT_TRUE(region.runs("1"));
  }
}

TEST(Permit, DealsStopInTimeIfTheControllerFallsSilent) {
  for (Duration silent_at = 94s; silent_at < 100s; silent_at += 500ms) {
    SCOPED_TRACE(silent_at.count());
    Region region;
    region.delay = 0s;
    CampaignTerms terms = campaign("1", {.total = cents(5'000)});
    terms.creatives[0].has_deals = true;
    region.set(terms);
    region.advance(silent_at);
    region.controller_is_up = false;
    region.advance(10s);
    EXPECT_LE(region.owed["1"], 5'000 - 50);  // A delete takes a second more.
  }
}

TEST(Forecast, LosingOrGainingSightOfBidsNeitherOverspendsNorAlarms) {
  for (const bool sees_first : {true, false}) {
    for (const Duration change : {30s, 600s}) {
      SCOPED_TRACE(testing::Message{} << sees_first << ' ' << change.count());
      Region region;
      region.delay = sees_first ? 50s : 1s;
      region.sees_bids = sees_first;
      region.set(campaign("1", {.total = cents(change / 1s * 80)}));
      region.advance(change);
      region.sees_bids = !sees_first;
      region.advance(1h);
      EXPECT_NEAR(region.owed["1"] / seconds(change) / 80, 1, 0.01);
      EXPECT_EQ(region.forecast("1").missing, Money{});
    }
  }
}

TEST(Forecast, AnEditOfThePriceEndsNeitherTheAlarmNorWhatWasLearnt) {
  Region region;
  CampaignTerms terms = campaign("1", {.total = cents(20'000)});
  region.set(terms);
  region.advance(3min);
  region.notices_are_held = true;
  region.advance(30s);
  terms.creatives[0].highest_price += Money::from_nanos(1);
  region.book.note_prices(terms);
  region.advance(30min);
  EXPECT_NEAR(region.owed["1"], 20'000, 400);

  region.advance(4h);
  const Knowledge known = region.forecasts.take_unstored(true).at(0).knowledge;
  EXPECT_NEAR(
      known.timeline.yield(&Activity::bids, Delays{known.delays}, known.priced_at, region.now.wall)
          .usual_wins,
      0.5, 0.05);
}

TEST(Forecast, ACreativeThatBidsAndNeverWinsIsPointedOut) {
  Region region;
  region.notices_are_held = true;
  region.set(campaign("1"));
  region.advance(1min);
  const Forecaster& forecaster = region.forecasts.find("1")->creatives.at("7");
  EXPECT_FALSE(forecaster.never_wins());
  region.advance(4min);
  EXPECT_TRUE(forecaster.never_wins());
}

TEST(Forecast, WhatWasLearntIsStoredWhole) {
  Region region;
  region.set(campaign("1"));
  region.advance(5min);
  const Knowledge learnt = region.forecasts.take_unstored().at(0).knowledge;
  const std::string bytes = notebook::encode(learnt);
  const Knowledge read = notebook::decode(bytes).value_or(Knowledge{});
  EXPECT_EQ(notebook::encode(read), bytes);
  const View view{region.now.wall, region.book.periods(noon), region.now.wall, region.now.wall};
  EXPECT_NEAR(Forecaster(read, view.now).outlook(view, false).in_flight,
              nanos(region.forecast("1").in_flight), nanos(cents(1)));
  EXPECT_FALSE(notebook::decode(bytes.substr(0, bytes.size() / 2)));
  EXPECT_TRUE(region.forecasts.take_unstored().empty());
}

TEST(Forecast, ANumberThatItsMemberCannotHoldIsDamage) {
  using namespace std::string_literals;
  Knowledge known{.halvings = 77};
  known.rate.fast.bids = 1.5;
  const auto read_with = [&known](const std::string& cbor, const std::string& replacement) {
    std::string bytes = notebook::encode(known);
    return notebook::decode(bytes.replace(bytes.find(cbor), cbor.size(), replacement));
  };
  const std::string halvings = "\x18\x4d";
  const std::string bids = "\xfa\x3f\xc0\0\0"s;
  EXPECT_EQ(read_with(halvings, "\x03").value_or(known).halvings, 3);
  EXPECT_FALSE(read_with(halvings, "\xfa\x71\x49\xf2\xca")) << "1e30";
  EXPECT_FALSE(read_with(halvings, "\x1b\0\0\0\1\0\0\0\0"s)) << "2^32";
  EXPECT_FALSE(read_with(halvings, '\x1b' + std::string(8, '\xff'))) << "2^64 - 1";
  EXPECT_FALSE(read_with(bids, "\xf9\x7e\0"s)) << "NaN";
}

// Each is of one bid for a banner with a CPM of 2: see tests/integration/write_formats.py.
TEST(Forecast, EachStoredFormatOpensWhole) {
  for (const auto& fixture : std::filesystem::directory_iterator{"tests/formats/forecast"}) {
    SCOPED_TRACE(fixture.path());
    std::ifstream file{fixture.path()};
    const std::string bytes{std::istreambuf_iterator<char>{file}, {}};
    const Knowledge read = notebook::decode(bytes).value_or(Knowledge{});
    EXPECT_EQ(read.highest_price, Money::parse_cpm("2"));
    EXPECT_GT(read.first_bid_at, noon);
    EXPECT_LT(abs(read.last_bid_at - read.first_bid_at), 1min);
    double bids = 0;
    for (const auto& stretch : read.timeline.stretches) bids += stretch.activity.bids;
    EXPECT_EQ(bids, 1);
  }
}

TEST(Permit, ABurstEndsByItselfIfTheControllerFallsSilent) {
  Permits permits;
  const SteadyTime start{1h};
  permits.grant({"1", {{Reason::run}}, runway_max, 300ms}, start);
  permits.renew(start, start);
  permits.review(start + 299ms);
  EXPECT_EQ(permits.standing("1").campaign.reason, Reason::run);
  EXPECT_EQ(permits.next_review(), start + 300ms);
  EXPECT_EQ(permits.review(start + 300ms).size(), 1);
  EXPECT_EQ(permits.standing("1").campaign.reason, Reason::spend_unknown);
}

TEST(Pacing, LeavesDealsRunningAndSpendsOnlyWithinDayParts) {
  Region region;
  CampaignTerms with_deals = campaign("1", {.daily = cents(1'000'000)});
  with_deals.pacing = Pacing::even;
  with_deals.creatives.push_back({.id = "8", .highest_price = cents(1), .has_deals = true});
  region.set(with_deals);
  CampaignTerms two_hours = campaign("2", {.daily = cents(8'000)});
  two_hours.pacing = Pacing::even;
  two_hours.schedule.hours.emplace().set(24 + 12).set(24 + 20);  // It is a Monday.
  region.set(two_hours);
  region.advance(30min);
  EXPECT_NEAR(region.owed_by_creative["8"], 90'000, 10);
  EXPECT_LT(region.owed["1"] - region.owed_by_creative["8"], 2'000);
  EXPECT_NEAR(region.owed["2"], 2'000, 100);
}

TEST(Pacing, ManyCampaignsGetLongerFramesAndSoFewerCommands) {
  Region region{"US", {.pacing_commands_per_s_max = 1}};
  for (int id = 0; id < 50; ++id) {
    CampaignTerms terms = campaign(std::to_string(id), {.daily = cents(48'000)});
    terms.pacing = Pacing::even;
    region.set(terms);
  }
  int commands = 0;
  for (bool ran = false; region.now.wall < noon + 15min; region.tick()) {
    commands += std::exchange(ran, region.runs("3")) != region.runs("3") ? 1 : 0;
  }
  EXPECT_NEAR(commands, 900.0 / 50, 2);
  EXPECT_NEAR(region.owed["3"], 1'000, 150);
}

// The database, as each region's controller uses it.
void reserve(Region& region, const std::vector<Region*>& all) {
  for (const Slice& slice : region.slices.propose()) {
    for (Region* reader : all) reader->slices.note_stored(slice);
  }
}

TEST(PlatformCap, StopsAllCampaignsTogether) {
  Region region{"US", {.platform_daily_cap = cents(20'000)}};
  for (const char* id : {"1", "2", "3"}) region.set(campaign(id));
  region.advance(20min);
  const double owed = region.owed["1"] + region.owed["2"] + region.owed["3"];
  EXPECT_LE(owed, 20'020);
  EXPECT_GE(owed, 19'600);
  EXPECT_EQ(region.reason("2"), Reason::platform_cap_committed);
}

TEST(Regions, ShareABudgetWithoutSeeingEachOthersBidsOrEvenWins) {
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    SCOPED_TRACE(seed);
    simulation::Dice dice{seed};
    Region us{"US"};
    Region eu{"EU"};
    eu.delay = 20s;
    eu.has_traffic = seed % 3 != 0;
    CampaignTerms terms = campaign("1", {.total = cents(10'000)});
    terms.is_shared = true;
    us.set(terms);
    eu.set(terms);
    while (us.now.wall < noon + 30min) {
      for (Region* region : {&us, &eu}) {
        region->tick();
        if (dice.share() < 0.2) reserve(*region, {&us, &eu});
      }
      ASSERT_LE(us.owed["1"] + eu.owed["1"], 10'020);
    }
    EXPECT_GE(us.owed["1"] + eu.owed["1"], 9'900);
  }
}

TEST(Tracker, MemoryDoesNotGrowWithTheNumberOfBids) {
  flight::Tracker tracker{{.watched_bids = 10'000}};
  std::int64_t counted = 0;
  for (int bid = 0; bid < 300'000; ++bid) {
    const WallTime time = noon + 1ms * bid;
    const std::string creative = std::to_string(bid % 20);
    const std::string request = std::to_string(bid);
    ASSERT_TRUE(tracker.count_bid({"1", creative, request}, time));
    tracker.watch_bid({"1", creative, request}, time);
    ASSERT_LE(tracker.watched_count(), 10'000);
    if (bid % 500 != 499) continue;
    tracker.age_to(time);
    for (const flight::Sighting& sighting : tracker.take_news(time)) {
      for (const flight::Cohort& cohort : sighting.cohorts) counted += cohort.bids;
    }
  }
  EXPECT_EQ(counted, 300'000);
  tracker.age_to(noon + 4h);
  EXPECT_EQ(tracker.watched_count(), 0);
}

TEST(Tracker, JoinsAWinThatWasReadBeforeItsBid) {
  flight::Tracker tracker;
  tracker.note_win({"1", "7", "a"}, noon + 10ms);
  for (const char* request : {"a", "b", "c"}) {
    tracker.count_bid({"1", "7", request}, noon);
    tracker.watch_bid({"1", "7", request}, noon);
  }
  tracker.note_win({"1", "7", "b"}, noon + 300ms);
  tracker.note_win({"1", "8", "c"}, noon + 300ms);  // Another creative's.
  tracker.age_to(noon + 500ms);
  const flight::Passage passage = tracker.take_news(noon + 500ms).at(0).passages.at(1);
  EXPECT_EQ(passage.bucket, 1);
  EXPECT_EQ(passage.noticed_before, 1);
  EXPECT_EQ(passage.noticed_within, 1);
}

}  // namespace
}  // namespace crosstalk::budget
