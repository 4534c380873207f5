#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "campaign_file/export.hpp"
#include "campaign_file/plan.hpp"
#include "queries/queries.hpp"

namespace crosstalk::campaign_file {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Sheets stock() { return sheets_of_schema(queries::file("campaign-manager-schema.sql")); }

std::vector<Change> changes(std::string_view file, const Sheets& sheets) {
  return plan(read_yaml(file), sheets, "2030-01-01 00:00:00");
}

Sheets applied(std::string_view file, const Sheets& sheets = stock()) {
  return with_changes(sheets, changes(file, sheets));
}

std::string mistakes(std::string_view file, const Sheets& sheets = stock()) {
  try {
    changes(file, sheets);
    return "";
  } catch (const Mistakes& found) {
    return found.what();
  }
}

TEST(CampaignFile, ValuesAsPeopleTypeThemEqualTheCleanOnes) {
  const Sheets clean = applied(R"(
rules: [{id: 1, rtb_required: 1}]
campaigns:
- {id: 7, total_budget: 1250.5, expire_time: '2030-12-31 16:00:00', regions: 'US,NO', rules: [1]})");
  for (const std::string time : {"2030-12-31 16:00", "2030-12-31T18:00+02:00", "2030/12/31 16:00",
                                 "2030-12-31t16:00:00.000z", "2030-12-31 16:00:00 UTC"}) {
    const std::string typed =
        "\uFEFF---\r\nRTB_Standards: [{ID: '1', rtb_required: Yes}]\r\nCampaigns:\r\n-\r\n"
        "- {id: 007, Total_Budget: ' 1.25050e3 ', bid: '', regions: [US, NO], rules: 1.0, "
        "expire_time: '" +
        time + "'}\r\n";
    EXPECT_THAT(changes(typed, clean), IsEmpty()) << time;
  }
}

TEST(CampaignFile, AMistakeIsNamedWithItsLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"total_budgte: 5", "campaigns has no column 'total_budgte'"},
      {"total_budget: 1,000", "'1,000' is not an amount"},
      {"total_budget: 0.0000001", "has over 6 decimals"},
      {"total_budget: 1000000000", "has over 9 digits"},
      {"expire_time: 01/02/2030", "is not a time"},
      {"expire_time: 2030-02-30", "is not a time"},
      {"target_id: 1.5", "is not a whole number"},
      {"regions: " + std::string(256, 'x'), "has over 255 characters"},
      {"name: [a]", "takes one value"},
      {"name: &more or less", "needs quotes"},
      {"name: *star", "aliases"},
      {"name: a: b", "not valid YAML"},
      {"name: caf\xe9 noir", "UTF-8"},
      {"name: " + std::string(100'000, '['), "nests over 16 deep"},
      {"ID: 8", "'ID' is given twice"},
      {"cost: 0", "cost is not for a file to set"},
      {"banners: [{name: x}]", "a banner needs an id"},
      {"banners: [{id: 1}, {id: 1}]", "banner 1 is on line 3 too"},
      {"banners: [{id: 1, campaign_id: 8}]", "campaign_id is not 7"},
  };
  for (const auto& [line, cause] : cases) {
    const std::string found = mistakes("campaigns:\n- id: 7\n  " + line);
    EXPECT_THAT(found, testing::AllOf(testing::StartsWith("line 3"), HasSubstr(cause)));
  }
  EXPECT_THAT(mistakes("novelties: []\nversion: 2"), HasSubstr("this release reads 1"));
  EXPECT_THAT(mistakes("rules: []\n---\ntargets: []"), HasSubstr("second document"));
  EXPECT_EQ(mistakes("# Nothing"), "The file is empty.");
}

TEST(CampaignFile, ALimitIsLiftedOnlyByAnExplicitNull) {
  const Sheets sheets = applied("campaigns: [{id: 7, budget_limit_daily: 5}]");
  EXPECT_THAT(mistakes("campaigns: [{id: 7}]", sheets), HasSubstr("budget_limit_daily 5"));
  EXPECT_THAT(mistakes("campaigns:\n- id: 7\n  budget_limit_daily:", sheets),
              HasSubstr("budget_limit_daily 5"));
  EXPECT_THAT(
      changes("campaigns: [{id: 7, budget_limit_daily: null}]", sheets).at(0).changed_columns(),
      ElementsAre("budget_limit_daily"));
}

TEST(CampaignFile, ACreativeLeavesOnlyACampaignThatIsListed) {
  const Sheets sheets = applied("campaigns: [{id: 7, banners: [{id: 1}]}]");
  EXPECT_THAT(mistakes("campaigns: [{id: 8, banners: [{id: 1}]}]", sheets),
              HasSubstr("banner 1 belongs to campaign 7"));
  const Sheets moved = applied("campaigns: [{id: 7}, {id: 8, banners: [{id: 1}]}]", sheets);
  EXPECT_EQ(id_in(moved.at("banners").rows.at(0), "campaign_id"), 8);
}

TEST(CampaignFile, OnlyCampaignsThatAreMeantToRunHaveObstacles) {
  const Obstacles found =
      obstacles_in(applied("campaigns: [{id: 7, status: Runnable}, {id: 8, status: offline}]"));
  ASSERT_EQ(found.size(), 1);
  EXPECT_THAT(found.at(7),
              ElementsAre(HasSubstr("lower case"), HasSubstr("regions"), HasSubstr("total_budget"),
                          HasSubstr("expire_time"), HasSubstr("target_id"), HasSubstr("banners")));
}

TEST(CampaignFile, ASoundCampaignThatWillNotRunHereGetsARemark) {
  const auto remark = [](const std::string& columns) {
    const Change change = changes("campaigns: [{id: 7, " + columns + "}]", stock()).at(0);
    return remark_on(change, "US", "2030-01-01 00:00:00").value_or("");
  };
  EXPECT_EQ(remark("status: runnable, regions: [eu, us], expire_time: 2030-01-02"), "");
  EXPECT_EQ(remark("status: offline"), "");
  EXPECT_THAT(remark("status: runable"), HasSubstr("status"));
  EXPECT_THAT(remark("status: runnable, regions: US, expire_time: 2029-12-31"),
              HasSubstr("expired"));
  EXPECT_THAT(remark("status: runnable, regions: AUS"), HasSubstr("regions"));
}

TEST(CampaignFile, JsonsOwnEscapesAreRead) {
  const Sheets sheets = applied(R"({"targets": [{"id": 1, "name": "\ud83d\ude00 \\ud83d \/"}]})");
  EXPECT_EQ(sheets.at("targets").rows.at(0).at("name"), R"(😀 \ud83d /)");
}

TEST(CampaignFile, AnyTextSurvivesBothWriters) {
  const std::vector<std::string> pieces{
      " ",  "\n", "\r",  "\t",     "a",      "#",      ": ",   "- ",     "'",
      "\"", "\\", "~",   "null",   "1",      "é",      "😀",   "|",      "&",
      "[",  "%",  "---", "\u0085", "\u2028", "\uFEFF", "\x7f", "\uFFFF", {'\0'}};
  EXPECT_TRUE(rc::check([&] {
    std::string name;
    for (const auto& piece : *rc::gen::resize(
             8, rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces)))) {
      name += piece;
    }
    Sheets sheets = stock();
    sheets.at("targets").rows.push_back({{"id", "1"}, {"name", name}});
    RC_ASSERT(changes(write_yaml(describe(sheets)), sheets).empty());
    RC_ASSERT(changes(write_json(describe(sheets)), sheets).empty());
  }));
}

}  // namespace
}  // namespace crosstalk::campaign_file
