#include "wins/counter.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "wins/freshness.hpp"
#include "wins/succession.hpp"

namespace crosstalk::wins {
namespace {

using enum Outcome;
using Members = std::map<std::string, std::string>;

constexpr WallTime noon = from_epoch_ms(1'772'366'400'000);

Money cpm(std::string_view text) { return Money::parse_cpm(text).value(); }
std::string stamp(WallTime time) { return std::to_string(epoch_ms(time)); }

// Values are JSON. An empty one leaves the member out.
std::string win(Members members = {}) {
  members.insert({{"hash", R"("r1")"},
                  {"adId", R"("101")"},
                  {"cridId", R"("7")"},
                  {"pubId", R"("nexage")"},
                  {"adtype", R"("banner")"},
                  {"price", R"("2")"},
                  {"cost", R"("3")"},
                  {"timestamp", stamp(noon)}});
  std::string text = R"({"adm":{"price":"9","a":[1,"}"]})";
  for (const auto& [name, value] : members) {
    if (!value.empty()) text += fmt::format(R"(,"{}":{})", name, value);
  }
  return text + '}';
}

std::string win_at(WallTime time, int request = 1) {
  return win({{"timestamp", stamp(time)}, {"hash", std::to_string(request)}});
}

// One partition, and what a controller would hold of it.
struct Topic {
  void append(std::string value, std::optional<WallTime> time = {}) {
    records.emplace_back(time.value_or(now), std::move(value));
  }

  // A newly started consumer reads to the end.
  Cut consume() {
    Counter counter{{.event = event}, position, rules, prices};
    while (counter.must_seek()) {
      std::int64_t offset = counter.take_cursor();
      if (offset < first_kept || offset > std::ssize(records)) offset = first_kept;
      std::vector<Record> fetched;
      for (; offset < std::ssize(records); ++offset) {
        fetched.push_back({offset, records[offset].first, records[offset].second});
      }
      counter.take(fetched, first_kept, now);
      counter.reach_end(std::ssize(records), first_kept);
    }
    Cut cut = counter.cut();
    EXPECT_EQ(cut.batch.from, position);
    position = cut.batch.to;
    for (const Line& line : cut.batch.lines) tally += line.tally;
    return cut;
  }

  Outcome outcome_of(std::string value, std::optional<WallTime> time = {}) {
    append(std::move(value), time);
    const auto outcomes = consume().outcomes;
    return static_cast<Outcome>(std::ranges::find(outcomes, 1) - outcomes.begin());
  }

  Event event = Event::win;
  WallTime now = noon + 3h;
  Rules rules;
  Prices prices;
  std::vector<std::pair<WallTime, std::string>> records;
  std::int64_t first_kept = 0;
  Position position;
  Tally tally;
};

TEST(Prices, AreReadExactlyHoweverTheyAreWritten) {
  for (const char* price : {R"("1.750001")", "1.750001", R"( " 1.750001 " )", R"("1750001E-6")",
                            R"("\u0031.750001")", R"("1.750001"  )"}) {
    Topic topic;
    EXPECT_EQ(topic.outcome_of(win({{"price", price}})), booked) << price;
    EXPECT_EQ(topic.tally, (Tally{Money::from_nanos(1'750'001), 1})) << price;
  }
}

TEST(Prices, ThatCannotBeTrustedAreChargedAtTheBid) {
  for (const char* price : {R"("${AUCTION_PRICE}")", R"("-3")", R"("NaN")", R"("1000.000001")",
                            R"("")", R"("1e400")", "null", "[1]", "true", ""}) {
    Topic topic;
    EXPECT_EQ(topic.outcome_of(win({{"price", price}})), estimated) << price;
    EXPECT_EQ(topic.tally, (Tally{cpm("3"), 1, cpm("3"), 1})) << price;
  }
  EXPECT_EQ(Topic{}.outcome_of(win({{"price", "1000"}})), booked);
  EXPECT_EQ(Topic{}.outcome_of(win({{"price", R"("0.0")"}})), booked_at_zero);
}

TEST(Prices, WithoutABidFallBackOnTheDearestCreativeOfThatId) {
  for (const char* cost : {R"("")", R"("0")", R"("-1")", R"("2500000")"}) {
    const std::string record = win({{"price", R"("NaN")"}, {"cost", cost}});
    EXPECT_EQ(Topic{}.outcome_of(record), no_price);

    Topic topic;
    topic.prices.set({"101", "7", AdType::banner, cpm("4")});
    topic.prices.set({"101", "7", AdType::video, cpm("8")});
    topic.prices.set({"101", "9", AdType::video, cpm("20")});
    EXPECT_EQ(topic.outcome_of(record), estimated);
    EXPECT_EQ(topic.tally.spend, cpm("8"));
  }
}

TEST(PixelsAndClicks, CountOnceForEachRequestAndCostNothing) {
  for (const Event event : {Event::pixel, Event::click}) {
    Topic topic{.event = event};
    for (const char* request :
         {"r1", "r2", "r1", "{bid_id}", "{bid_id}", "undefined", "undefined"}) {
      topic.append(fmt::format(R"({{"ad_id":"1","price":2.5,"cost":3,"bid_id":"{}"}})", request));
    }
    topic.append(win());
    EXPECT_TRUE(topic.consume().dead_letters.empty());
    EXPECT_EQ(topic.tally, event == Event::pixel ? Tally{.pixels = 6} : Tally{.clicks = 6});
  }
}

TEST(DeadLetters, KeepWhatIsNotOneWin) {
  const std::string good = win();
  for (const std::string& record : {std::string{}, std::string{"[]"}, std::string{"null"},
                                    "\xff" + good, good + good, fmt::format("{0}\n{0}", good),
                                    std::string(100'000, '['), good.substr(0, good.size() - 1)}) {
    Topic topic;
    topic.append(record);
    const Cut cut = topic.consume();
    ASSERT_EQ(cut.dead_letters.size(), 1) << record;
    EXPECT_EQ(cut.dead_letters[0].reason, malformed);
    EXPECT_EQ(cut.dead_letters[0].record, record);
    EXPECT_EQ(topic.position.next_offset, 1);
  }
  EXPECT_EQ(Topic{}.outcome_of(win({{"adId", ""}})), no_campaign);
  EXPECT_EQ(Topic{}.outcome_of("{}"), no_campaign);
  EXPECT_EQ(Topic{}.outcome_of(" " + good + "\r\n"), booked);
}

TEST(DeadLetters, OrLinesAccountForEveryDamagedRecord) {
  std::mt19937 chance{1};
  const std::string_view damage = "{}[]\",:\\ 0-e\xff";
  Topic topic;
  for (int request = 0; request < 20'000; ++request) {
    std::string record = win_at(noon, request);
    for (int hit = 0; hit <= request % 3; ++hit) {
      record[chance() % record.size()] = damage[chance() % damage.size()];
    }
    topic.append(record);
  }
  const Cut cut = topic.consume();
  const std::int64_t repeats = cut.outcomes[static_cast<int>(repeat)];
  EXPECT_EQ(topic.tally.wins + std::ssize(cut.dead_letters) + repeats, 20'000);
}

TEST(Periods, AreThoseOfTheWinUnlessItsTimeCannotBeTrue) {
  const auto hour_of = [](const std::string& timestamp, WallTime kafka_time) {
    Topic topic;
    topic.append(win({{"timestamp", timestamp}}), kafka_time);
    return topic.consume().batch.lines.at(0).key.hour;
  };
  const WallTime now = Topic{}.now;
  EXPECT_EQ(hour_of(stamp(noon - 1ms), now), noon - 1h);
  EXPECT_EQ(hour_of('"' + stamp(noon) + '"', now), noon);
  EXPECT_EQ(hour_of("", noon), noon);
  for (const std::string& wrong :
       {std::string{}, std::string{"0"}, std::string{"1772366400"}, std::string{"-1"},
        std::string{"9223372036854775807"}, stamp(now + 24h)}) {
    EXPECT_EQ(hour_of(wrong, now), now) << wrong;
    EXPECT_EQ(hour_of(wrong, from_epoch_ms(-1)), now) << wrong;
    EXPECT_EQ(hour_of(wrong, now + 24h), now) << wrong;
  }
}

TEST(Repeats, ShareAllIdsAndThePriceAsANumber) {
  Topic topic;
  topic.append(win());
  topic.consume();
  EXPECT_EQ(topic.outcome_of(win({{"price", R"("2.000")"}, {"cost", R"("")"}})), repeat);
  for (const char* member : {"hash", "adId", "cridId", "pubId", "price"}) {
    EXPECT_EQ(topic.outcome_of(win({{member, R"("5")"}})), booked) << member;
  }
  EXPECT_EQ(topic.outcome_of(win({{"adId", "10"}, {"cridId", "17"}})), booked);
  EXPECT_EQ(topic.outcome_of(win({{"hash", ""}})), booked);
  EXPECT_EQ(topic.outcome_of(win({{"hash", ""}})), booked);
}

TEST(Repeats, AreKnownForTenMinutesAfterTheLastOne) {
  Topic topic;
  EXPECT_EQ(topic.outcome_of(win_at(noon)), booked);
  EXPECT_EQ(topic.outcome_of(win_at(noon + 10min)), repeat);
  EXPECT_EQ(topic.outcome_of(win_at(noon + 20min)), repeat);
  EXPECT_EQ(topic.outcome_of(win_at(noon + 30min + 1ms)), booked);
}

TEST(Repeats, OutliveAFarJumpOfOneClockButNotAQuietWeek) {
  Topic topic;
  EXPECT_EQ(topic.outcome_of(win_at(noon), noon), booked);
  EXPECT_EQ(topic.outcome_of(win_at(noon + 2h, 2), noon), booked);
  EXPECT_EQ(topic.outcome_of(win_at(noon + 9000h, 3), noon + 9000h), booked);
  EXPECT_EQ(topic.outcome_of(win_at(noon + 1s)), repeat);

  topic.now += 168h;
  for (int request = 10; request < 20; ++request) topic.append(win_at(topic.now, request));
  topic.consume();
  EXPECT_EQ(topic.outcome_of(win_at(topic.now)), booked);
}

TEST(Repeats, AreThoseThatASearchOfTheLastWinsFinds) {
  constexpr std::size_t size_max = 3000;
  std::mt19937_64 chance{1};
  RepeatWindow window{10min, size_max};
  std::map<std::uint64_t, std::int64_t> last_offsets;
  for (std::int64_t offset = 0; offset < 50'000; ++offset) {
    const std::uint64_t key = chance() % 8000;
    const auto [last, is_first] = last_offsets.try_emplace(key, offset);
    const bool expected = !is_first && offset - last->second < std::int64_t{size_max};
    last->second = offset;
    const Identity identity{key / 4, static_cast<std::uint32_t>(key * 2654435761U)};
    ASSERT_EQ(window.repeats(identity, offset, noon), expected) << offset;
  }
}

TEST(Restarts, ChangeNoAnswerWhereverTheyCome) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 chance{seed};
    Topic steady{.now = noon + 90'000h, .rules = {.repeat_window_size_max = 3 + seed % 30}};
    Topic shaken = steady;
    WallTime time = noon;
    for (int count = 0; count < 300; ++count) {
      time += chance() % 50 == 0 ? Duration{48h} : Duration{chance() % 100'000};
      const WallTime said = chance() % 20 == 0 ? time + 100h : time - Duration{chance() % 200'000};
      const std::string record =
          chance() % 20 == 0 ? "junk" : win_at(said, static_cast<int>(chance() % 25));
      steady.append(record);
      shaken.append(record);
      if (chance() % 4 == 0) shaken.consume();
    }
    steady.consume();
    shaken.consume();
    ASSERT_EQ(shaken.tally, steady.tally) << "seed " << seed;
    ASSERT_EQ(shaken.position, steady.position) << "seed " << seed;
  }
}

struct Gaps : testing::Test {
  Gaps() {
    append(5);
    topic.consume();
  }
  void append(int count) {
    for (; count > 0; --count) topic.append(win_at(noon, ++requests), topic.now += 1s);
  }
  void expect_gap(const Gap& gap) { EXPECT_EQ(topic.consume().batch.gaps, std::vector{gap}); }

  Topic topic;
  int requests = 0;
};

TEST_F(Gaps, AreNoneWhenRetentionTakesOnlyWhatWasCounted) {
  append(2);
  topic.first_kept = 5;
  EXPECT_TRUE(topic.consume().batch.gaps.empty());
  EXPECT_EQ(topic.tally.wins, 7);
}

TEST_F(Gaps, AreReportedOnceWhenRetentionEmptiesThePartition) {
  append(3);
  topic.first_kept = 8;
  expect_gap({Gap::Cause::expired, 5, 8});
  append(1);
  EXPECT_TRUE(topic.consume().batch.gaps.empty());
  EXPECT_EQ(topic.tally.wins, 6);
}

TEST_F(Gaps, AreReportedForANewTopicOfAnyLength) {
  std::int64_t expected_wins = 5;
  for (const int length : {5, 9, 2, 0}) {
    const std::int64_t stopped_at = topic.position.next_offset;
    topic.records.clear();
    append(length);
    expect_gap({Gap::Cause::rewritten, stopped_at, 0});
    EXPECT_EQ(topic.tally.wins, expected_wins += length);
  }
}

TEST_F(Gaps, DoNotRecountALogThatLostItsTail) {
  topic.records.resize(3);
  expect_gap({Gap::Cause::rewritten, 5, 3});
  append(4);
  expect_gap({Gap::Cause::rewritten, 5, 3});
  EXPECT_EQ(topic.tally.wins, 9);
}

TEST(ANewCluster, GoesOnFromTheSamePartitionOfTheLastOne) {
  const std::map<Partition, Position> counted{
      {{"a", "wins", 0}, {.next_offset = 9, .latest_time = noon}},
      {{"b", "wins", 0}, {.next_offset = 4, .latest_time = noon + 1h}},
      {{"b", "other", 1}, {.next_offset = 7, .latest_time = noon + 2h}}};
  EXPECT_EQ(inherited_position({"c", "wins", 0}, counted).value().next_offset, 4);
  EXPECT_FALSE(inherited_position({"a", "wins", 0}, counted));
  EXPECT_FALSE(inherited_position({"c", "wins", 1}, counted));
}

TEST(Freshness, IsThatOfTheLastEndReached) {
  const SteadyTime start{};
  Freshness freshness;
  freshness.note_end(10, start + 1s);
  freshness.note_end(20, start + 2s);
  freshness.note_end(30, start + 3s);
  EXPECT_EQ(freshness.complete_at(9), std::nullopt);
  EXPECT_EQ(freshness.complete_at(15), start + 1s);
  EXPECT_EQ(freshness.complete_at(30), start + 3s);
  freshness.note_end(30, start + 4s);
  EXPECT_EQ(freshness.complete_at(30), start + 4s);
}

}  // namespace
}  // namespace crosstalk::wins
