#include <gmock/gmock.h>

#include <map>
#include <random>

#include "csv/sheet.hpp"
#include "csv/write.hpp"
#include "reports/invoice.hpp"
#include "reports/plan.hpp"
#include "reports/report.hpp"

namespace crosstalk::reports {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

WallTime utc(int year, int month, int day) { return Zone{}.start_of(Day{year, month, day}); }
Query query(const std::string& text) { return Query::parse(text, utc(2026, 12, 31)); }

TEST(Zones, AreFoundHoweverTheyAreWritten) {
  for (const char* name :
       {"Europe/Berlin", " europe/BERLIN ", "+01:00", "01:00", "UTC+1", "+0100"}) {
    EXPECT_EQ(Zone::named(name).start_of(Day{2026, 1, 5}), utc(2026, 1, 5) - 1h) << name;
  }
  EXPECT_EQ(Zone::named("america/new york").start_of(Day{2026, 7, 1}), utc(2026, 7, 1) + 4h);
  for (const char* name : {"Mars/Olympus", "Europe", "../zoneinfo/UTC", "/etc/localtime", "+15"}) {
    EXPECT_THAT([&] { Zone::named(name); }, ThrowsMessage<Refusal>(HasSubstr("no time zone")));
  }
}

TEST(Zones, OffTheHourAreRefused) {
  for (const std::string name : {"Asia/Kolkata", "-03:30"}) {
    EXPECT_THAT([&] { query("zone=" + name); }, ThrowsMessage<Refusal>(HasSubstr("whole hours")));
  }
  // Its summer time is a whole hour from UTC, and its winter time is not.
  const Zone lord_howe = Zone::named("Australia/Lord_Howe");
  EXPECT_EQ(lord_howe.start_of(Day{2026, 1, 5}), utc(2026, 1, 5) - 11h);
  EXPECT_THROW(lord_howe.start_of(Day{2026, 7, 5}), Refusal);
}

TEST(Queries, NameTheirMistake) {
  for (const auto& [text, cause] :
       std::map<std::string, std::string>{{"by=site", "cannot be by site"},
                                          {"campain=7", "no parameter campain"},
                                          {"advertiser=,", "advertiser is empty"},
                                          {"from=2026-02-30", "must be a date"},
                                          {"from=01/02/2026", "must be a date"},
                                          {"from=2026-03&to=2026-02", "from is after to"},
                                          {"format=xml", "json or csv"}}) {
    EXPECT_THAT(std::bind_front(query, text), ThrowsMessage<Refusal>(HasSubstr(cause)));
  }
  EXPECT_EQ(query("to=2024-02").last_day, (Day{2024, 2, 29}));
  EXPECT_EQ(query("from=Yesterday&zone=-1").first_day, (Day{2026, 12, 29}));
}

TEST(Plans, ReadEachHourThatIsAskedForOnceAndNoOther) {
  std::mt19937 chance{1};
  const auto below = [&chance](std::size_t end) { return static_cast<int>(chance() % end); };
  const std::array zones{"UTC", "America/New_York", "Pacific/Auckland", "America/Havana", "-12",
                         "14"};
  for (int round = 0; round < 300; ++round) {
    Query asked = query(round % 4 == 0 ? "by=exchange" : "by=campaign");
    asked.period = static_cast<Period>(below(3));
    asked.zone = Zone::named(zones.at(below(zones.size())));
    asked.first_day = Day{2026, 2, 1} + below(280);
    asked.last_day = *asked.first_day + below(round % 2 == 0 ? 3 : 100);
    const WallTime start = utc(2026, 2, 1) + below(3000) * 1h;
    const Stretch ledger{start, start + (1 + below(6000)) * 1h};

    std::map<WallTime, int> reads;
    for (const Piece& piece : plan(asked, ledger)) {
      for (const WallTime edge : {piece.stretch.from, piece.stretch.to}) {
        const Day day = Zone{}.day_of(edge);
        if (piece.source == Source::daily || piece.source == Source::monthly) {
          ASSERT_EQ(edge, Zone{}.start_of(day));
          ASSERT_TRUE(piece.source == Source::daily || day.day() == 1);
        }
      }
      for (WallTime hour = piece.stretch.from; hour < piece.stretch.to; hour += 1h) {
        reads[hour] += piece.sign;
      }
    }
    for (WallTime hour = ledger.from; hour < ledger.to; hour += 1h) {
      const Day day = asked.zone.day_of(hour);
      ASSERT_EQ(reads[hour], day >= asked.first_day && day <= asked.last_day ? 1 : 0) << round;
    }
  }
}

TEST(Plans, TakeAMonthElsewhereFromTheMonthlyRowAndAFewHours) {
  const auto pieces = plan(query("by=campaign&from=2026-03&to=2026-03&zone=America/New_York"),
                           {utc(2026, 1, 1), utc(2027, 1, 1)});
  ASSERT_EQ(pieces.size(), 3);
  EXPECT_EQ(pieces[0].stretch, (Stretch{utc(2026, 3, 1), utc(2026, 3, 1) + 5h}));
  EXPECT_EQ(pieces[0].sign, -1);
  EXPECT_EQ(pieces[1].stretch, (Stretch{utc(2026, 4, 1), utc(2026, 4, 1) + 4h}));
  EXPECT_EQ(pieces[2].source, Source::monthly);
}

TEST(Reports, SortIdsAsNumbersAndLeaveOutWhatCancels) {
  Report report{query("by=campaign"), {{"9", {"shop.example", "=1+1"}}}};
  report.add({"10"}, {Money::from_nanos(5), 0, 1});
  report.add({"9"}, {Money::from_nanos(5'000'000), 3, 2, 2, 12});
  report.add({"8"}, {Money::from_nanos(7), 1});
  report.add({"8"}, {Money::from_nanos(-7), -1});
  EXPECT_EQ(report.csv(),
            "campaign,name,spend,wins,pixels,clicks,cpm,click_rate,bids,win_rate\r\n"
            "\"9\",\"'=1+1\",0.005,3,2,2,1.666667,0.666667,12,0.25\r\n"
            "\"10\",\"\",0.000000005,0,1,0,,,0,\r\n");
}

TEST(Reports, StopAtTheirLimit) {
  Report report{query("by=hour"), {}};
  for (std::size_t row = 0; row < rows_max; ++row) report.add({.hour = WallTime{row * 1h}}, {});
  EXPECT_THROW(report.add({"", "1"}, {}), Refusal);
}

TEST(Csv, TextStaysText) {
  for (const std::string text :
       {"=A1", " +1", "-x", "@x", "007", "1e5", "3/4", "1234567890123456"}) {
    EXPECT_EQ(csv::text_cell(text), "\"'" + text + '"');
  }
  for (const std::string text : {"", "0", "70", "1800flowers.example", "a,b\nc", "e"}) {
    EXPECT_EQ(csv::text_cell(text), '"' + text + '"');
  }
  EXPECT_EQ(csv::text_cell(R"(a"b;=1)"), R"("a""b;'=1")");
}

TEST(Invoices, GiveTheSameLineHoweverTheyAreSaved) {
  for (const char* file :
       {"date,campaign,amount\n2026-03-14,7,1234.5",
        ("March\n\nDay;Campaign ID;Campaign;Cost (EUR)\r\n14.03.2026;7,0;x;1.234,50 "
         "€\r\nTotal;;;1.234,50"),
        "Spend\tDate\tCampaign\n$1,234.50\t3/14/26 12:00 AM\t'7\n\tThank you",
        "date,campaign,amount\n\"Saturday, March 14th, 2026\",007,1234.5\n,,1234.5",
        "date,campaign,amount\n14-Mar-26,7,1234.5\n2026-03-14,Subtotal,1234.5",
        "date,campaign,amount\n2026-03-14T00:00:00Z,7,1234.5",
        "date,campaign,amount\n20260314,7,1234.5", "date,campaign,amount\n46095,7,1234.5"}) {
    const std::vector<InvoiceLine> lines = read_invoice(file);
    ASSERT_EQ(lines.size(), 1) << file;
    EXPECT_EQ(lines[0].day, (Day{2026, 3, 14})) << file;
    EXPECT_EQ(lines[0].campaign, "7") << file;
    EXPECT_EQ(lines[0].amount.text(), "1234.5") << file;
  }
}

TEST(Invoices, AreNotGuessedAt) {
  const std::string header = "date,campaign,amount\n";
  for (const auto& [lines, cause] :
       std::map<std::string, std::string>{{"01/02/2026,7,1", "--dates"},
                                          {"13/01/2026,7,1\n01/13/2026,7,1", "Line 3"},
                                          {"2026-03,7,1", "not a date"},
                                          {",7,1", "not a date"},
                                          {"2026-03-01,,1", "names no campaign"},
                                          {"2026-03-01,7,", "has no amount"},
                                          {"", "no lines"}}) {
    const std::string file = header + lines;
    EXPECT_THAT([&] { read_invoice(file); }, ThrowsMessage<csv::Unreadable>(HasSubstr(cause)));
  }
  EXPECT_EQ(read_invoice(header + "01/02/2026,7,1", DateOrder::month_first)[0].day,
            (Day{2026, 1, 2}));
}

}  // namespace
}  // namespace crosstalk::reports
