#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "log_lines/filter.hpp"
#include "log_lines/pattern.hpp"
#include "log_lines/position.hpp"
#include "log_lines/rotation.hpp"
#include "logger/documents.hpp"
#include "logger/framing.hpp"

namespace crosstalk::log_lines {
namespace {

constexpr WallTime may_26 = from_epoch_ms(1'653'564'732'045);  // 11:32:12.045

std::string escaped(std::string_view field) {
  std::string text;
  append_escaped(text, field);
  return text;
}

std::string path_for(std::string_view pattern, std::string_view line) {
  std::string path;
  Pattern{pattern}.append_to(path, Record::of_line(line, may_26), may_26);
  return path;
}

TEST(Escapes, AreReversibleAndLeaveNoControlCharacter) {
  std::mt19937 chance{1};
  constexpr std::string_view alphabet{"\\\\\\xx05ca9\t\n\r\0z", 15};
  for (int round = 0; round < 20'000; ++round) {
    std::string field(chance() % 80, 'a');  // So that some cross a block's end.
    for (int count = 0; count < 8; ++count) field += alphabet[chance() % alphabet.size()];
    const std::string text = escaped(field);
    ASSERT_EQ(unescape(text), field);
    ASSERT_TRUE(std::ranges::none_of(text, [](char c) { return c < ' '; })) << text;
    const std::string pair = (text + '\t').append(text);
    std::string again;
    append_joined(again, pair);
    ASSERT_EQ(again, pair);
  }
}

TEST(Escapes, LeaveJsonAsItIs) {
  constexpr std::string_view json = R"({"a":"\"q\" \\x0a \\\\ \n \u00e9 é"})";
  EXPECT_EQ(escaped(json), json);
  EXPECT_EQ(escaped("a\tb\nc\\x"), R"(a\x09b\x0ac\x5cx)");
}

TEST(Monitor, HasTheDocumentedLine) {
  const auto line_for = [](const Origin& origin) {
    std::string line;
    append_monitor_line(line, {"output-topic", origin.value.value_or(""), {}, &origin});
    return line;
  };
  EXPECT_EQ(line_for({7, 0, may_26, "some user agent", "impressions-4"}),
            "topic: output-topic, partition: 7, offset 0, key: some user agent, value: "
            "impressions-4, timestamp 2022-05-26T11:32:12.045Z\n");
  EXPECT_EQ(line_for({0, 9, may_26 - 45ms, std::nullopt, std::nullopt}),
            "topic: output-topic, partition: 0, offset 9, key: null, value: null, timestamp "
            "2022-05-26T11:32:12Z\n");
  EXPECT_EQ(line_for({0, 9, may_26 + 55ms, "a\nb", ""}),
            "topic: output-topic, partition: 0, offset 9, key: a\\x0ab, value: , timestamp "
            "2022-05-26T11:32:12.100Z\n");
}

TEST(Patterns, TakeColumnsMembersAndTime) {
  EXPECT_EQ(path_for("%F/$(2)/$(0)-$$%T.log", "WIN\ta\tb"), "2022-05-26/b/WIN-$11:32:12.log");
  EXPECT_EQ(path_for("$(adId|adid)", "bids\t{\"x\":{\"adId\":\"1\"},\"adid\":\"7\"}"), "7");
  EXPECT_EQ(path_for("$(a.b)-$(c)", "T\ttime\t{\"c\":true,\\x0a\"a\":{\"b\": 12 }}"), "12-true");
  EXPECT_EQ(path_for("$(a|b)", "T\t{\"a\":null,\"b\":\"\\u0041\"}"), "A");
  for (const auto* line : {"T", "T\t{\"a\":", "T\t{\"a\":\"\"}", "T\t{\"a\":[1]}", "T\t\xff{"}) {
    EXPECT_EQ(path_for("$(a)/$(2)", line), "unknown/unknown") << line;
  }
}

TEST(Patterns, KeepAValueWithinOneName) {
  EXPECT_EQ(path_for("$(1)/$(2)/$(3)", "T\t..\t../../etc\t%F\\x00"),
            "%2E./%2E.%2F..%2Fetc/%25F%00");
  const std::string long_value(5000, '/');
  const std::string path = path_for("$(1)$(1)$(1)$(1).log", "T\t" + long_value);
  EXPECT_LE(path.size(), 230U);
  EXPECT_NE(path, path_for("$(1)$(1)$(1)$(1).log", "T\t" + long_value + "/"));
}

TEST(Patterns, RefuseMistakes) {
  for (const auto* text :
       {"$1", "$(1", "$()", "$(129)", "/a", "../a", "a/../b", "a/", ".state/a"}) {
    EXPECT_THROW(Pattern{text}, std::invalid_argument) << text;
  }
}

TEST(Filters, MatchTheWholeChannelAndDenyWins) {
  const Filter filter{"WIN|MATCHED.*", "MATCHEDLOSS"};
  EXPECT_TRUE(filter.admits("WIN") && filter.admits("MATCHEDWIN"));
  EXPECT_FALSE(filter.admits("WINS") || filter.admits("win") || filter.admits("MATCHEDLOSS"));
  EXPECT_TRUE(Filter{}.admits("anything"));
}

TEST(Rotations, StartAtWholeMultiples) {
  EXPECT_EQ(Rotation{15min}.period_start(may_26), may_26 - 2min - 12'045ms);
  EXPECT_EQ(Rotation{24h}.period_end(may_26), from_epoch_ms(1'653'609'600'000));
  EXPECT_EQ(parse_interval(" 6 H"), 6h);
  EXPECT_EQ(parse_interval("500x"), 500ms);
  for (const auto* text : {"0s", "1.5h", "1h30m", "1M", "1w", "h", "5", "-1s", "99999999999d"}) {
    EXPECT_FALSE(parse_interval(text)) << text;
  }
  EXPECT_EQ(with_counter("a.b/WIN-10:00.log.gz", 2), "a.b/WIN-10:00.2.log.gz");
}

TEST(Cursors, CheckTheLastRecordBeforeGoingOn) {
  using enum Cursor::Verdict;
  const Position stored = position_of(10, "77 ");  // As the first release noted it.
  EXPECT_EQ(stored, (Position{{10, 77}}));
  Cursor same{stored};
  EXPECT_EQ(same.start(), 9);
  EXPECT_EQ(same.on_record(9, 77, may_26), skip);
  EXPECT_EQ(same.on_record(10, 5, may_26), take);
  EXPECT_EQ(same.on_record(0, 6, may_26), look_again);
  EXPECT_EQ(same.start(), 10);
  EXPECT_EQ(same.on_end(3), look_again);
  EXPECT_EQ(same.start(), 9);
  EXPECT_EQ(same.on_end(3), made_anew);
  EXPECT_LT(same.start(), 0);
  EXPECT_EQ(same.on_record(0, 6, may_26), take);
  EXPECT_EQ(same.move().from, stored);

  Cursor refilled{stored};
  refilled.start();
  EXPECT_EQ(refilled.on_record(9, 78, may_26), made_anew);
}

// A partition, and a logger that is restarted from its note at every commit.
struct FollowedLog {
  void append(int count, WallTime first) {
    for (int n = 0; n < count; ++n) records.emplace_back(++serial, first + n * 1ms);
  }

  // How many records it takes.
  int read_to_the_end() {
    int taken = 0;
    for (bool is_done = false; !is_done;) {
      Cursor cursor{position_of(stored.last.next, note_of(stored))};
      std::int64_t offset = cursor.start();
      if (offset < 0 || offset > std::ssize(records)) offset = 0;
      for (const std::int64_t commit_at = offset + 7; offset < commit_at; ++offset) {
        if (offset == std::ssize(records)) {
          is_done = cursor.on_end(offset) == Cursor::Verdict::skip;
          break;
        }
        const auto verdict =
            cursor.on_record(offset, records[offset].first, records[offset].second);
        if (verdict == Cursor::Verdict::look_again || verdict == Cursor::Verdict::made_anew) break;
        taken += verdict == Cursor::Verdict::take ? 1 : 0;
      }
      EXPECT_EQ(cursor.move().from, stored);
      stored = cursor.move().to;
    }
    return taken;
  }

  std::vector<std::pair<std::uint64_t, WallTime>> records;
  std::uint64_t serial = 0;
  Position stored;
};

TEST(Cursors, TakeOnlyWhatIsNewAfterALogHasLostItsTail) {
  for (const int lost : {1, 2, 50, 700, 999}) {
    for (const int added : {0, 1, 50, 2000}) {
      FollowedLog log;
      log.append(1000, may_26);
      EXPECT_EQ(log.read_to_the_end(), 1000);
      EXPECT_LT(log.stored.earlier.size(), 10);
      log.records.resize(1000 - lost);
      log.append(added, may_26 + 1min);
      EXPECT_EQ(log.read_to_the_end(), added) << lost;
      log.append(3, may_26 + 2min);
      EXPECT_EQ(log.read_to_the_end(), 3) << lost;
    }
  }
}

TEST(Cursors, TakeAllOfATopicMadeAnewEvenIfItsRecordsAreOlder) {
  FollowedLog log;
  for (const int count : {100, 300, 20}) {
    log.records.clear();
    log.append(count, may_26 - 1h);
    EXPECT_EQ(log.read_to_the_end(), count);
  }
}

TEST(Framings, GiveTheSameLines) {
  using logger::Framing;
  const auto line_for = [](const std::vector<std::string_view>& frames, Framing framing) {
    std::string line;
    return make_line(line, frames, framing) ? line : "nothing";
  };
  EXPECT_EQ(line_for({"WIN", "a\tb", "c\nWIN"}, Framing::rtbkit), "WIN\ta\\x09b\tc\\x0aWIN");
  EXPECT_EQ(line_for({"WIN", "a\\x09b\tc\nWIN"}, Framing::rtbkit), "WIN\ta\\x09b\tc\\x0aWIN");
  EXPECT_EQ(line_for({"wins", "{\t}"}, Framing::rtb4free), "wins\t{\\x09}");
  EXPECT_EQ(
      line_for({"requests", R"("{\"id\":1},"serialClass":"java.lang.String"})"}, Framing::rtb4free),
      "requests\t{\"id\":1}");
  EXPECT_EQ(
      line_for({"wins", R"({,"serialClass":"com.jacamars.dsp.rtb.jmq.Ping"})"}, Framing::rtb4free),
      "nothing");
}

TEST(Documents, HaveTheirOwnTimeAndNumericPrices) {
  const auto json_for = [](const std::string& line) {
    std::string all;
    for (const auto& each : logger::documents_of(Record::of_line(line, may_26))) all += each.json;
    return all;
  };
  EXPECT_EQ(json_for("wins\t{\"price\":\"2\",\"cost\":\"NaN\",\"timestamp\":1000000000001}"),
            R"({"@timestamp":"2001-09-09T01:46:40.001Z","cost_text":"NaN","price":2.0,)"
            R"("timestamp":1000000000001})");
  const std::string now = R"({"@timestamp":"2022-05-26T11:32:12.045Z",)";
  EXPECT_EQ(json_for("reasons\t{\"a\":1}\\x0a{\"a\":2}\\x0a"), now + "\"a\":1}" + now + "\"a\":2}");
  EXPECT_EQ(json_for("WIN\ta\tb"), now + R"("channel":"WIN","message":"a\tb"})");
  const std::string deep = "{\"a\":" + std::string(100'000, '[') + std::string(100'000, ']') + "}";
  EXPECT_TRUE(json_for("T\t" + deep).starts_with(now + "\"channel\""));
}

}  // namespace
}  // namespace crosstalk::log_lines
