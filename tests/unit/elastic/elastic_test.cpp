#include <gtest/gtest.h>

#include "csv/sheet.hpp"
#include "differences/differences.hpp"
#include "elastic/lag.hpp"
#include "elastic/reply.hpp"
#include "opening/plan.hpp"
#include "opening/statement.hpp"

namespace crosstalk::elastic {
namespace {

using opening::Regions;

constexpr WallTime midnight = std::chrono::sys_days{std::chrono::year{2026} / 3 / 10};
constexpr WallTime noon = midnight + 12h;
const Creative banner{"1", wins::AdType::banner};

Money money(std::string_view text) { return Money::parse(text).value(); }
Sums spent(std::string_view amount) { return {{"7", {{banner, money(amount)}}}}; }

std::string reply_with(
    const std::string& aggregations,
    const std::string& health = R"("timed_out":false,"_shards":{"total":2,"successful":2})") {
  return "{" + health + R"(,"hits":{"total":{"value":1}},"aggregations":)" + aggregations + "}";
}

std::string roll_ups(const std::string& sum, int left_out = 0) {
  return R"({"campaignidagg":{"sum_other_doc_count":)" + std::to_string(left_out) +
         R"(,"buckets":[{"key":7,"costagg":{"value":)" + sum +
         R"(},"adtypeagg":{"buckets":[]}}]}})";
}

Sums sums_in(const std::string& reply, Precedent precedent = {}) {
  Pages pages{precedent};
  pages.add(R"({"aggs":{"spend":{"composite":{}}}})", reply);
  return pages.sums();
}

TEST(Replies, ADoubleBecomesTheNearestNanoAndNeedsNoCreative) {
  EXPECT_EQ(total_of(sums_in(reply_with(roll_ups("0.30000000000000004"))), "7"), money("0.0003"));
  EXPECT_EQ(total_of(sums_in(reply_with(roll_ups("1.25E7"))), "7"), money("12500"));
}

TEST(Replies, AnythingPartialIsUnknownAndNeverZero) {
  const std::string whole = roll_ups("1");
  for (const std::string& reply : {
           reply_with(whole, R"("timed_out":true,"_shards":{"total":1,"successful":1})"),
           reply_with(whole, R"("timed_out":false,"_shards":{"total":2,"successful":1})"),
           reply_with(whole, R"("timed_out":false,"_shards":{"total":0,"successful":0})"),
           reply_with(whole + R"(,"terminated_early":true)"),
           reply_with(whole + R"(,"_clusters":{"total":2,"successful":1})"),
           reply_with(roll_ups("1", 3)),
           reply_with(roll_ups("null")),
           reply_with(roll_ups("-5")),
           reply_with(roll_ups("1e300")),
           reply_with(R"({"campaignidagg":{"buckets":[]}})"),
           reply_with("{}"),
           reply_with(whole).substr(0, 90),
           std::string{"<html>"},
       }) {
    EXPECT_THROW(sums_in(reply), Unknown) << reply;
  }
}

TEST(Replies, AWinWithoutAPriceCostsItsCreativesHighest) {
  const std::string page = R"({"spend":{"buckets":[{"doc_count":3,
      "key":{"campaign":"7","adtype":"banner","creative":"1"},
      "priced":{"doc_count":2,"cpm":{"sum":5.0,"max":3.0}}}]}})";
  EXPECT_EQ(sums_in(reply_with(page)), spent("0.008"));
}

TEST(Replies, WithoutAnyPriceAreUnknownUnlessTheIndexHasShownOne) {
  const std::string reply = reply_with(R"({"spend":{"buckets":[{"doc_count":2,
      "key":{"campaign":"7","adtype":"banner","creative":"1"},"priced":{"doc_count":0}}]}})");
  EXPECT_THROW(sums_in(reply), Unknown);
  EXPECT_EQ(sums_in(reply, {true, money("0.004")}), spent("0.008"));
}

TEST(Queries, ARangeEndsJustBeforeTheNextBegins) {
  EXPECT_EQ(fill("_NOWMINUS_ _NOW_ _INTERVAL_", {from_epoch_ms(1000), from_epoch_ms(2000)}),
            "1000 1999 1h");
}

Observation observation(WallTime last_log, std::string_view sum, std::string_view last_minute) {
  return {{budget::Periods::at(last_log, {}), spent(sum), spent(sum), spent(sum)},
          last_log,
          spent(last_minute)};
}

TEST(Lag, AStalledIndexIsCorrectedByMoreAndMoreUpToTheCap) {
  LagCorrection correction{10min};
  const Observation seen = observation(noon, "10", "6");
  EXPECT_EQ(correction.apply(seen, noon + 10s).spend("7").total, money("11"));
  EXPECT_EQ(correction.apply(seen, noon + 5min).spend("7").hourly, money("40"));
  EXPECT_EQ(correction.apply(seen, noon + 50min).spend("7").daily, money("70"));
}

TEST(Lag, AnEstimateOutlastsTheRateThatGaveIt) {
  LagCorrection correction{10min};
  correction.apply(observation(noon, "10", "6"), noon + 10s);
  EXPECT_EQ(correction.apply(observation(noon + 40s, "10.5", "0"), noon + 40s).spend("7").total,
            money("11"));
  EXPECT_EQ(correction.apply(observation(noon + 80s, "10.5", "0"), noon + 80s).spend("7").total,
            money("10.5"));
}

TEST(Lag, ANewHourHasOnlyItsOwnPartOfTheLag) {
  const Reading reading =
      LagCorrection{10min}.apply(observation(noon - 10s, "10", "6"), noon + 20s);
  EXPECT_EQ(reading.spend("7"), (budget::Spend{money("13"), money("13"), money("2")}));
}

TEST(Stalls, AreWinsThatTheIndexLacksForLongerThanTheCorrectionCovers) {
  StallWatch watch{10min};
  watch.note_last_log(noon);
  watch.note_win(noon + 20s);  // Perhaps the last one that was logged.
  EXPECT_FALSE(watch.is_stalled(noon + 9h));

  for (WallTime now = noon + 9h; now < noon + 10h; now += 1s) watch.note_win(now);
  EXPECT_FALSE(watch.is_stalled(noon + 9h + 7min));
  EXPECT_TRUE(watch.is_stalled(noon + 9h + 9min));
  watch.note_last_log(noon + 9h + 30min);  // Moving, but far behind.
  EXPECT_TRUE(watch.is_stalled(noon + 10h));
  watch.note_last_log(noon + 9h + 59min);
  EXPECT_FALSE(watch.is_stalled(noon + 20h));
}

// Lines in hours, of this region and of others.
struct Ledger {
  std::vector<wins::Line> own;
  std::vector<wins::Line> others;

  static wins::Line line(WallTime hour, std::string_view amount) {
    return {{"7", banner.id, banner.type, "", hour}, {money(amount)}};
  }
  void book(const std::vector<wins::Line>& lines) {
    own.insert(own.end(), lines.begin(), lines.end());
  }
  Sums operator()(Regions regions, WallTime from, WallTime until) const {
    Sums sums;
    for (const auto* lines : {&own, &others}) {
      for (const auto& [key, tally] : *lines) {
        if (key.hour >= from && key.hour < until)
          sums[key.campaign][{key.creative, key.type}] += tally.spend;
      }
      if (regions == Regions::own) break;
    }
    return sums;
  }
  Money since(WallTime from) const {
    return total_of((*this)(Regions::all, from, WallTime::max()), "7");
  }
};

TEST(Opening, AnEmptyLedgerGetsTheTotalTheDayAndTheHourOnce) {
  const opening::IndexHistory history{{midnight, noon}, noon + 1h, true, spent("100"), {},
                                      spent("10"),      spent("1")};
  Ledger ledger;
  ledger.book(opening::plan(history, ledger, {}));
  EXPECT_EQ(ledger.since({}), money("111"));
  EXPECT_EQ(ledger.since(midnight), money("11"));
  EXPECT_EQ(ledger.since(noon), money("1"));
  EXPECT_TRUE(opening::plan(history, ledger, {}).empty());
}

TEST(Opening, NeitherKafkasWinsNorTheIndexsRepeatsOfThemAreBooked) {
  const WallTime seam = midnight - 48h;
  Ledger ledger{{Ledger::line(seam - 1h, "5"), Ledger::line(seam, "30")}};
  // 100 before the seam, and 30 since, of which 2 were logged twice.
  ledger.book(opening::plan({{midnight, noon}, seam, true, spent("132"), spent("32")}, ledger, {}));
  EXPECT_EQ(ledger.since({}), money("130"));
}

TEST(Opening, ASecondRegionGivesBackWhatItHasCountedItself) {
  Ledger ledger{{Ledger::line(midnight - 5h, "30")}, {Ledger::line(midnight - 1h, "100")}};
  const opening::IndexHistory history{
      {midnight, noon}, midnight - 5h, true, spent("100"), spent("30")};
  ledger.book(opening::plan(history, ledger, spent("100")));
  EXPECT_EQ(ledger.since({}), money("100"));
  EXPECT_TRUE(opening::plan(history, ledger, {}).empty());
}

TEST(Opening, AnIndexThatHasLostRecordsOrDigitsChangesNothing) {
  const Ledger ledger{{Ledger::line(midnight - 1h, "100")}};
  for (const char* indexed : {"40", "100.000004"}) {
    EXPECT_TRUE(opening::plan({{midnight, noon}, noon, true, spent(indexed)}, ledger, {}).empty());
  }
}

TEST(Opening, AStatementIsNotBookedAgainTheNextDay) {
  Reading statement{{midnight, noon}, spent("100"), spent("10"), spent("1")};
  Ledger ledger{{Ledger::line(noon - 2h, "4")}};
  ledger.book(opening::plan(statement, noon + 5min, ledger));
  EXPECT_EQ(ledger.since({}), money("100"));
  EXPECT_EQ(ledger.since(midnight), money("10"));
  EXPECT_EQ(ledger.since(noon), money("1"));
  statement.periods = budget::Periods::at(noon + 24h, {});
  EXPECT_TRUE(opening::plan(statement, noon + 24h + 5min, ledger).empty());
}

TEST(Statements, AreReadAsSpreadsheetsSaveThem) {
  using namespace std::string_view_literals;
  for (const std::string_view file : {
           "campaign,total\n7,1234.5"sv,
           "\xEF\xBB\xBFSpend so far\r\n\r\n Total (USD) ;Campaign ID\r\n1.234,50 €;7\r\n;\r\n"sv,
           "name\tid\tspend\n\"a\n\"\"b\"\"\"\t7.0\t\"$1,234.50\"\n\tTotal\t1234.5\n"sv,
           "campaign,creative,total\n7,1,1000\n7,2,234.50\n"sv,
           "campaign,creative,total\n7,1,1000\n7,,1234.5\n"sv,
           "\xFF\xFEi\0d\0,\0c\0o\0s\0t\0\n\0007\0,\0001\0002\0003\0004\0.\0005\0"sv,
       }) {
    EXPECT_EQ(opening::read_statement(file).at("7").whole.total, money("1234.5")) << file;
  }
}

TEST(Statements, ThatCouldBeMisreadAreRefused) {
  for (const char* rows :
       {"7,\"1,234\"", "7,1,234.50", "7,", "7,-1", "7,n/a", "Shoes,5", "7,5\n7,6", "7,\"5", ""}) {
    EXPECT_THROW(opening::read_statement(std::string{"campaign,total\n"} + rows), csv::Unreadable)
        << rows;
  }
}

TEST(Differences, IgnoreOrderAndNameWhatDiffers) {
  const differences::Campaigns ours{{"7", {R"({"adId":"7","attributes":[{"name":"a"},{"name":"b"}],
      "creatives":[{"impid":"1","price":2.0},{"impid":"2","price":3.0}]})"}}};
  const auto found = differences::from_list(ours, R"([{"adId":"8"},{"adId":"7",
      "attributes":[{"name":"b"},{"name":"a"}],
      "creatives":[{"impid":"2","price":3.5},{"impid":"1","price":2}]}])");
  EXPECT_EQ(found,
            (differences::Differences{{"7", "users-database", "creative 2 price", "3.0", "3.5"}}));
}

}  // namespace
}  // namespace crosstalk::elastic
