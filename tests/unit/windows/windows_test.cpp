#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "uploads/name.hpp"
#include "windows/insertion.hpp"
#include "windows/tumbler.hpp"

namespace crosstalk::windows {
namespace {

using Lines = std::vector<std::string>;

constexpr WallTime now = from_epoch_ms(1000);
constexpr Rules strict{.size = 10ms, .ahead_max = 100ms};
constexpr Rules lenient{.size = 10ms, .ahead_max = 100ms, .keeps_all = true};

Lines results_of(Tumbler& tumbler) {
  Lines lines;
  for (const Window& window : tumbler.take_closed()) {
    for (const auto* entry : window.in_key_order()) {
      lines.push_back(fmt::format("{} {}={}", epoch_ms(window.start), entry->first,
                                  entry->second.total.text()));
    }
  }
  return lines;
}

struct Feed {
  Outcome add(std::int64_t time, std::int64_t amount, std::string_view key = "a",
              std::string_view source = "") {
    const Fact fact{.key = key, .amount = Integer{amount}, .source = source};
    return tumbler.add(offset++, from_epoch_ms(time), &fact, now);
  }
  Lines results() { return results_of(tumbler); }

  Tumbler tumbler;
  std::int64_t offset = 0;
};

TEST(Tumbler, AWindowClosesWhenAnyKeyReachesItsEndPlusTheGrace) {
  Feed feed{Tumbler{{.size = 10ms, .grace = 5ms}}};
  feed.add(10, 1);
  feed.add(24, 2, "b");
  EXPECT_EQ(feed.add(19, 4), Outcome::summed);
  EXPECT_EQ(feed.results(), Lines{});
  feed.add(25, 8, "b");
  EXPECT_EQ(feed.add(19, 16), Outcome::late);
  EXPECT_EQ(feed.results(), Lines{"10 a=5"});
}

TEST(Tumbler, ARecordFromTheFarFutureMakesNothingLate) {
  for (const Rules& rules : {strict, lenient}) {
    Feed feed{Tumbler{rules}};
    EXPECT_EQ(feed.add(5000, 1), Outcome::ahead);
    EXPECT_EQ(feed.add(1000, 2), Outcome::summed);
    feed.tumbler.close_by_clock(now);
    EXPECT_EQ(feed.results(), rules.keeps_all ? Lines{"5000 a=1"} : Lines{});
  }
}

TEST(Tumbler, LateRecordsThatAreKeptGiveOneFurtherResult) {
  Feed feed{Tumbler{lenient}};
  for (const int time : {10, 20, 11, 21, 12, 30}) feed.add(time, 1);
  EXPECT_EQ(feed.results(), (Lines{"10 a=1", "10 a=2", "20 a=2"}));
}

TEST(Tumbler, ATopicThatIsMadeAnewIsNotTakenForAReplay) {
  Feed feed{Tumbler{strict, 50}, 50};
  feed.add(10, 1);
  feed.offset = 0;
  EXPECT_EQ(feed.add(11, 2), Outcome::summed);
  EXPECT_EQ(feed.tumbler.checkpoint().first_offsets.begin()->second, 0);
  feed.add(20, 4);
  EXPECT_EQ(feed.results(), Lines{"10 a=3"});
  EXPECT_EQ(feed.tumbler.checkpoint().position, 2);
}

TEST(Tumbler, AWindowThatTheClockClosedStaysClosed) {
  Feed feed{Tumbler{strict}};
  feed.add(10, 1);
  feed.tumbler.close_by_clock(now);
  EXPECT_EQ(feed.add(11, 1), Outcome::late);
  EXPECT_EQ(feed.results(), Lines{"10 a=1"});
}

TEST(Tumbler, ASourceAddsToEachKeyOnce) {
  Feed feed{Tumbler{strict}};
  feed.add(10, 1, "a", "file");
  EXPECT_EQ(feed.add(10, 1, "a", "file"), Outcome::repeat);
  EXPECT_EQ(feed.add(10, 1, "b", "file"), Outcome::summed);
}

TEST(Tumbler, AFullWindowClosesEarlyAndLosesNothing) {
  Feed feed{Tumbler{{.size = 10ms, .bytes_max = 400}}};
  for (const char* key : {"a", "b", "c", "a"}) feed.add(10, 1, key);
  feed.add(20, 1);
  EXPECT_EQ(feed.results(), (Lines{"10 a=1", "10 b=1", "10 c=1", "10 a=1"}));
}

// Runs a random stream, now and then going back to its checkpoint if `restarts`.
Lines run(const Rules& rules, unsigned seed, bool restarts) {
  std::mt19937 chance{seed};
  std::vector<std::pair<WallTime, Fact>> log;
  Tumbler tumbler{rules};
  Lines all;
  for (std::int64_t offset = 0; offset < 300; ++offset) {
    const WallTime clock = now + Duration{offset};
    const auto skew = static_cast<int>(chance() % 20 == 0 ? chance() % 200 : chance() % 30);
    log.emplace_back(clock + Duration{skew - 25}, Fact{.key = chance() % 2 ? "a" : "b",
                                                       .amount = Integer{offset},
                                                       .source = chance() % 9 == 0 ? "file" : ""});
    tumbler.add(offset, log.back().first, &log.back().second, clock);
    if (chance() % 30 == 0) tumbler.close_by_clock(clock);
    if (chance() % 5 != 0) continue;
    std::ranges::move(results_of(tumbler), std::back_inserter(all));
    if (!restarts) continue;
    const Checkpoint stored = Checkpoint::parse(tumbler.checkpoint().text()).value();
    tumbler = Tumbler{rules, stored};
    for (std::int64_t again = stored.replay_from(); again <= offset; ++again) {
      tumbler.add(again, log[again].first, &log[again].second, clock + 1h);
    }
  }
  return all;
}

TEST(Tumbler, RestartsChangeNoResult) {
  for (Rules rules : {strict, lenient}) {
    for (unsigned seed = 0; seed < 40; ++seed) {
      rules.grace = Duration{seed % 4 * 7};
      rules.bytes_max = seed % 3 == 0 ? 1000 : 1 << 20;
      const Lines expected = run(rules, seed, false);
      ASSERT_FALSE(expected.empty());
      ASSERT_EQ(run(rules, seed, true), expected) << "seed " << seed;
    }
  }
}

TEST(Checkpoint, TheLargestFitsTheBrokersLimitAndANewerOneIsRefused) {
  Checkpoint checkpoint{8784h, INT64_MAX, from_epoch_ms(253'402'300'800'000)};
  for (std::size_t index = 0; index < open_windows_max; ++index) {
    checkpoint.first_offsets[checkpoint.stream_time - Duration{index}] = INT64_MAX;
  }
  EXPECT_LE(checkpoint.text().size(), 4096U);
  EXPECT_EQ(Checkpoint::parse(""), std::nullopt);
  EXPECT_THROW(Checkpoint::parse("crosstalk-windows 2 10 0 0"), std::runtime_error);
  EXPECT_THROW(Checkpoint::parse("crosstalk-windows 1 10 0"), std::runtime_error);
}

TEST(Integer, SumsPassSixtyFourBits) {
  Integer sum{INT64_MAX};
  sum += Integer::parse("+010").value();
  EXPECT_EQ(sum.text(), "9223372036854775817");
  EXPECT_EQ(sum.clamped(), INT64_MAX);
  sum += Integer::parse("-9223372036854775818").value();
  EXPECT_EQ(sum.clamped(), -1);
  for (const char* text : {"", "-", "1.0", " 1", "+-1"}) EXPECT_FALSE(Integer::parse(text)) << text;
}

TEST(Insertion, IsReadExactlyOrNotAtAll) {
  InsertionParser parser;
  const auto read = [&](std::string_view record) {
    const std::optional<Fact> fact = parser.parse(record);
    return fact ? fmt::format("{}={}", fact->key, fact->amount.text()) : "";
  };
  EXPECT_EQ(read(R"({"adGroupId":101,"inFlightSpend":0.1})"), "101=100000000");
  EXPECT_EQ(read(R"( { "x":{"a":[1]}, "inFlightSpend" : 1.0E-4 , "adGroupId":"007" } )"),
            "7=100000");
  for (const char* record :
       {"", "0.1", R"({"adGroupId":101})", R"({"adGroupId":null,"inFlightSpend":1})",
        R"({"adGroupId":1,"inFlightSpend":-1})", R"({"adGroupId":1,"inFlightSpend":1}})",
        R"({"adGroupId":1,"inFlightSpend":0.1)"}) {
    EXPECT_EQ(read(record), "") << record;
  }
}

TEST(UploadName, GivesItsTimeInUtc) {
  const auto time_of = [](std::string_view name) {
    const auto parsed = uploads::Name::parse(name);
    return parsed ? text_of(parsed->time) : "";
  };
  EXPECT_EQ(time_of("clicks_processed_dk_20220527113145108_5-9_1.parquet"),
            "2022-05-27T11:31:45.108Z");
  EXPECT_EQ(time_of("Impressions_processed_se_202205271131.PARQUET"), "2022-05-27T11:31:00.000Z");
  for (const char* name :
       {"clicks_processed_dk.parquet", "views_processed_dk_202205271131_5-9_1.parquet",
        "clicks_processed_dk_202202301131_5-9_1.parquet", "clicks_processed_dk_2022052711.parquet",
        "clicks_processed_dk_202205271131_5-9_1 (1).parquet", ".parquet"}) {
    EXPECT_EQ(time_of(name), "") << name;
  }
}

}  // namespace
}  // namespace crosstalk::windows
