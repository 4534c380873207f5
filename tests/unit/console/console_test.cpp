#include <gtest/gtest.h>

#include <algorithm>

#include "console/attention.hpp"
#include "console/board.hpp"

namespace crosstalk::console {
namespace {

using budget::Reason;

constexpr WallTime noon = from_epoch_ms(1'772'366'400'000);

Money units(std::int64_t amount) { return Money::from_nanos(amount * 1'000'000'000); }
budget::Outlay spent(Money amount) { return {.spend = {amount, amount, amount}}; }
bool has(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

struct Watched {
  campaign::Campaign campaign{.id = "7",
                              .runnable = true,
                              .has_target = true,
                              .limits = {.total = units(100), .daily = units(10)},
                              .creatives = {{.id = "71"}}};
  Conditions conditions;
  Board board;

  Condition see(const budget::Standing& standing, WallTime now) {
    Condition condition = conditions.of({campaign, standing, false, now});
    board.describe("7", {.condition = condition, .limits = campaign.limits}, now);
    return condition;
  }
  Condition see(Reason reason, WallTime now) { return see(budget::Standing{{reason}}, now); }
  std::ptrdiff_t event_count() const { return std::ranges::count(board.timeline_of("7"), '{'); }
};

TEST(Condition, LandingIsOneStateAndOneEvent) {
  Watched watched;
  EXPECT_EQ(watched.see(Reason::run, noon).state, State::running);
  for (int second = 1; second < 100; ++second) {
    const Reason reason = second % 7 == 1 ? Reason::daily_budget_committed : Reason::run;
    EXPECT_EQ(watched.see(reason, noon + second * 1s).state, State::landing);
  }
  EXPECT_EQ(watched.event_count(), 2);
  EXPECT_EQ(watched.see(Reason::run, noon + 128s).state, State::landing);
  EXPECT_EQ(watched.see(Reason::run, noon + 129s).state, State::running);
}

TEST(Condition, PacingIsOneStateAndOneEvent) {
  Watched watched;
  watched.campaign.pacing = Pacing::even;
  for (int second = 0; second < 100; ++second) {
    const Reason reason = second % 3 == 0 ? Reason::ahead_of_plan : Reason::run;
    EXPECT_EQ(watched.see(reason, noon + second * 1s).state, State::paced);
  }
  EXPECT_EQ(watched.event_count(), 1);
}

TEST(Condition, ALastingStopShowsAtOnceAndEndsTheLanding) {
  Watched watched;
  const budget::Standing held{{Reason::run},
                              {{.id = "71", .verdict = {Reason::total_budget_committed}}}};
  EXPECT_EQ(watched.see(held, noon).state, State::landing);
  EXPECT_EQ(watched.see(Reason::daily_budget_spent, noon + 1s).state, State::paused);
  EXPECT_EQ(watched.see(Reason::run, noon + 2s).state, State::running);
}

// The rewordings go by the start of the API's sentences, so this fails if those change.
TEST(Condition, ReasonsAreInPlainWords) {
  Watched watched;
  EXPECT_EQ(watched.see(Reason::total_budget_spent, noon),
            (Condition{State::spent, "Its total budget is spent. Raise it to resume."}));
  EXPECT_TRUE(has(watched.see(Reason::daily_budget_spent, noon).reason, "Today's budget"));
  EXPECT_TRUE(has(watched.see(Reason::hourly_budget_spent, noon).reason, "This hour's budget"));
  EXPECT_TRUE(has(watched.see(Reason::spend_unknown, noon).reason, "not known just now"));
  watched.campaign = {.id = "7", .schedule = {.end = noon - 1s, .hours = HoursOfTheWeek{}}};
  EXPECT_EQ(watched.see(Reason::run, noon),
            (Condition{State::parked,
                       "It is switched off in the campaign manager. It is outside its dates. It "
                       "has no target. Give it one in the campaign manager. It has no creative. "
                       "Add one in the campaign manager. Its day parts leave out this hour."}));
}

TEST(Board, SendsAChangeOnceAndAStandstillNever) {
  Board board;
  board.describe("7", {.name = "\"Shoes\""}, noon);
  board.measure("7", spent(units(1)), noon);
  EXPECT_EQ(board.take_changes(),
            R"({"described":[["7","\"Shoes\"","parked","","fast",null,null,null]],)"
            R"("measured":[["7",[1.0,1.0,1.0,0.0,null,0.0,0.0,0.0,null]]],"removed":[]})");
  board.describe("7", {.name = "\"Shoes\""}, noon + 1s);
  board.measure("7", spent(units(1)), noon + 1s);
  EXPECT_EQ(board.take_changes(), "");
  board.remove("7");
  EXPECT_TRUE(has(board.take_changes(), R"("removed":["7"])"));
}

TEST(Board, OverspendIsPastOnePercentOfAnyLimitAndEndsWithTheDay) {
  Board board;
  board.describe("7", {.limits = {.total = units(100)}}, noon);
  board.measure("7", spent(units(101)), noon);
  EXPECT_EQ(board.overspent_count(), 0);
  board.measure("7", spent(units(102)), noon + 1s);
  EXPECT_EQ(board.overspent(5).at(0).second,
            "has spent 102.00 against its total budget of 100.00.");
  board.measure("7", {.spend = {.total = units(102)}}, noon + 12h);
  EXPECT_EQ(board.overspent_count(), 0);
}

TEST(Board, AQuietStretchStaysFlatAndDoesNotThinOutTheRate) {
  Board board;
  board.describe("7", {}, noon);
  board.measure("7", spent(units(1)), noon);
  board.stand_still(noon + 1h);
  board.measure("7", spent(units(4)), noon + 1h + 5s);
  EXPECT_EQ(board.history_of("7"),
            "[[1772366400,1,1,1,0,null],[1772370000,1,1,1,0,null],[1772370005,4,4,4,0,null]]");
  EXPECT_TRUE(has(board.json_of(*board.ids()), "[4.0,4.0,4.0,0.0,null,6.0,"));
}

TEST(History, KeepsItsStartAndItsRateWithinItsSize) {
  History history;
  for (int second = 0; second <= 86'400; ++second) {
    history.add(noon + second * 1s, spent(units(second)), 24);
    ASSERT_LE(history.size(), 24);
  }
  EXPECT_TRUE(history.json().starts_with("[[1772366400,0,"));
  EXPECT_EQ(history.per_minute(noon + 24h), units(60));
  EXPECT_EQ(history.per_minute(noon + 24h + 15s), units(30));
  EXPECT_EQ(history.per_minute(noon + 24h + 30s), Money{});
}

TEST(Attention, GivesOneNoticeAtEachEndAndNoneForAFlicker) {
  Attention attention;
  std::string notices;
  // A second a letter: x while the fault is there.
  const std::string story = "xx...xxxxxxxx..xxx........";
  for (std::size_t second = 0; second < story.size(); ++second) {
    std::vector<Concern> found;
    if (story[second] == 'x') found.push_back({.key = "feed", .text = std::to_string(second)});
    const auto given = attention.update(found, noon + Duration{1000 * second});
    EXPECT_EQ(attention.present().size(), found.size());
    const char letter = !given.empty() && given.front().has_ended ? 'E' : 'S';
    notices += given.empty() ? ' ' : letter;
  }
  EXPECT_EQ(notices, "          S            E  ");
}

}  // namespace
}  // namespace crosstalk::console
