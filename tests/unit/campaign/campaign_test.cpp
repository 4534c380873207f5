#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "campaign/blocklists.hpp"
#include "campaign/compile.hpp"
#include "campaign/pacing.hpp"
#include "core/text.hpp"

namespace crosstalk::campaign {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// What a row holds unless a test says otherwise. Its id is its position, from 1.
const json& usual_rows() {
  static const json rows = R"({
    "campaigns": {"name": "Boots", "status": "runnable", "regions": "US", "target_id": 1,
                  "ad_domain": "boots.test", "total_budget": 10, "expire_time": "2030-01-01 00:00:00"},
    "banners": {"campaign_id": 1, "bid_ecpm": 2, "htmltemplate": "<p>Boots</p>"},
    "banner_videos": {"campaign_id": 1, "bid_ecpm": 9, "vast_video_outgoing_file": "<VAST/>"},
    "rtb_standards": {"rtb_required": 1},
    "campaigns_rtb_standards": {"campaign_id": 1}
  })"_json;
  return rows;
}

std::set<std::string> stock_columns(const std::string& table) {
  std::ifstream schema{"queries/campaign-manager-schema.sql"};
  std::string line;
  while (std::getline(schema, line) && !line.ends_with(" " + table + " (")) {
  }
  std::set<std::string> columns;
  while (std::getline(schema, line) && !line.starts_with(')')) {
    columns.emplace(split(trim(line), ' ').front());
  }
  return columns;
}

Table table_of(const std::string& name, const json& given) {
  std::set<std::string> columns = stock_columns(name);
  columns.emplace("id");
  for (const json& row : given.at(name)) {
    for (const auto& cell : row.items()) columns.insert(cell.key());
  }
  Table table{{columns.begin(), columns.end()}};
  for (const json& changes : given.at(name)) {
    json row = usual_rows().value(name, json::object());
    row["id"] = table.row_count() + 1;
    row.update(changes);
    for (const std::string& column : columns) {
      const json& cell = row[column];
      const std::string text = cell.is_string() ? cell.get<std::string>() : cell.dump();
      table.append(cell.is_null() ? Table::Cell{} : text);
    }
  }
  return table;
}

// One campaign with a target and a banner, and rule 1 if there are rules. `changes` replaces
// tables.
Tables tables_of(const json& changes) {
  json rows = R"({"campaigns": [{}], "targets": [{}], "banners": [{}], "banner_videos": [],
                  "rtb_standards": [], "campaigns_rtb_standards": [], "banners_rtb_standards": [],
                  "banner_videos_rtb_standards": [], "exchange_attributes": [],
                  "crosstalk_pacing": []})"_json;
  if (changes.contains("rtb_standards")) {
    rows["campaigns_rtb_standards"] = R"([{"rtb_standard_id": 1}])"_json;
  }
  rows.update(changes);
  return {table_of("campaigns", rows),
          table_of("targets", rows),
          table_of("banners", rows),
          table_of("banner_videos", rows),
          table_of("rtb_standards", rows),
          table_of("campaigns_rtb_standards", rows),
          table_of("banners_rtb_standards", rows),
          table_of("banner_videos_rtb_standards", rows),
          table_of("exchange_attributes", rows),
          table_of("crosstalk_pacing", rows)};
}

std::vector<Campaign> compile_all(const json& rows) {
  return compile(tables_of(rows), {.region = "US", .owner = "crosstalk"});
}

Campaign compile_one(const json& rows) { return compile_all(rows).at(0); }

json as_bidder_sees(const Campaign& campaign) {
  return json::parse(to_json(campaign, configured_prices(campaign)));
}

Money dollars(std::string_view amount) { return Money::parse(amount).value(); }

WallTime midnight(std::chrono::year_month_day date) { return std::chrono::sys_days{date}; }

using std::chrono::January;

// A case has `rows`, and either `problem` (how its one problem starts) or `gives` (JSON pointers
// into the campaign and their values, where null is absent).
void check(const json& test) {
  const Campaign campaign = compile_one(test.at("rows"));
  const json bidder = as_bidder_sees(campaign);
  if (test.contains("problem")) {
    EXPECT_THAT(campaign.problems, ElementsAre(testing::StartsWith(test.at("problem"))));
    return;
  }
  EXPECT_THAT(campaign.problems, IsEmpty());
  for (const auto& expected : test.at("gives").items()) {
    const json::json_pointer place{expected.key()};
    // As text, since 1 and 1.0 differ to a bidder.
    EXPECT_EQ(bidder.contains(place) ? bidder.at(place).dump() : "null", expected.value().dump())
        << expected.key();
  }
}

class Cases : public testing::TestWithParam<const char*> {};

TEST_P(Cases, GiveTheirJsonOrTheirProblem) {
  const std::filesystem::path folder = "tests/unit/campaign/cases";
  const json tests = json::parse(std::ifstream{(folder / GetParam()).concat(".json")});
  ASSERT_FALSE(tests.empty());
  for (const auto& test : tests.items()) {
    SCOPED_TRACE(test.key());
    check(test.value());
  }
}

INSTANTIATE_TEST_SUITE_P(Campaign, Cases,
                         testing::Values("campaigns", "creatives", "rules", "targets"),
                         [](const auto& file) { return file.param; });

TEST(Campaign, TheSmallestHasEveryMemberThatABidderNeeds) {
  EXPECT_EQ(as_bidder_sees(compile_one(json::object())).dump(), R"({
    "adId": "1", "name": "Boots", "adomain": "boots.test", "owner": "crosstalk", "isAdx": false,
    "date": [], "forensiq": false, "assignedSpendRate": 16667, "attributes": [],
    "creatives": [{"impid": "1", "price": 2.0, "cur": "USD", "weight": 1, "status": "Active",
                   "forwardurl": "<p>Boots</p>", "adm_override": false, "extensions": {},
                   "attributes": []}]})"_json.dump());
}

TEST(Campaign, OnlyThoseOfTheRegionAreReadInOrderOfId) {
  std::vector<std::string> ids;
  for (const Campaign& campaign : compile_all(R"({"campaigns": [
         {"id": 10, "regions": "EU, us"}, {"id": 9, "status": "offline"},
         {"id": 8, "regions": "AUS"}, {"id": 7, "regions": null}]})"_json)) {
    ids.push_back(campaign.id + (campaign.runnable ? " runnable" : ""));
  }
  EXPECT_THAT(ids, ElementsAre("9", "10 runnable"));
}

TEST(Campaign, ABadRowParksOnlyThoseThatUseIt) {
  const auto campaigns = compile_all(R"({
    "campaigns": [{"target_id": 2}, {}, {"target_id": 2}, {"target_id": null}],
    "targets": [{}, {"devicetype": "phone"}]})"_json);
  EXPECT_THAT(campaigns[0].problems, ElementsAre(HasSubstr("targets row 2, devicetype")));
  EXPECT_THAT(campaigns[1].problems, IsEmpty());
  EXPECT_EQ(campaigns[2].problems, campaigns[0].problems);
  EXPECT_TRUE(campaigns[1].has_target);
  EXPECT_FALSE(campaigns[3].has_target);
}

TEST(Campaign, TextThatIsNotUtf8NeverReachesTheJson) {
  const Campaign campaign = compile_one({{"campaigns", {{{"name", "caf\xe9"}}}}});
  EXPECT_THAT(campaign.problems, ElementsAre("campaigns row 1, name: is not UTF-8 text"));
  EXPECT_FALSE(as_bidder_sees(campaign).contains("name"));
}

TEST(Campaign, AMissingStockColumnIsNamed) {
  Tables tables = tables_of(json::object());
  tables.targets = Table{{"id"}};
  tables.targets.append("1");
  EXPECT_THAT([&] { compile(tables, {.region = "US"}); },
              testing::ThrowsMessage<std::runtime_error>(
                  HasSubstr("table targets has no column list_of_domains")));
}

TEST(Campaign, ATargetIsHeldOnceButComparedByValue) {
  json rows = R"({"campaigns": [{}, {}], "targets": [{"os": "iOS"}]})"_json;
  const auto campaigns = compile_all(rows);
  EXPECT_EQ(static_cast<const void*>(campaigns[0].attributes.at(0).json().data()),
            campaigns[1].attributes.at(0).json().data());
  EXPECT_EQ(campaigns, compile_all(rows));
  rows["targets"][0]["os"] = "tvOS";
  EXPECT_NE(campaigns, compile_all(rows));
}

TEST(Prices, ReplaceOrRemoveCreativesAndIsAdxFollows) {
  const Campaign campaign = compile_one(R"({"banner_videos": [{}],
    "exchange_attributes": [{"banner_id": 1, "exchange": "adx"}]})"_json);
  EXPECT_EQ(as_bidder_sees(campaign)["isAdx"], true);
  const json video_only = json::parse(to_json(campaign, {std::nullopt, Money{}}));
  EXPECT_EQ(video_only["isAdx"], false);
  ASSERT_EQ(video_only["creatives"].size(), 1);
  EXPECT_EQ(video_only["creatives"][0]["price"].dump(), "0.0");
  EXPECT_TRUE(video_only["creatives"][0].contains("adm"));
}

TEST(Terms, NullAndZeroMeanOppositeThingsToCampaignsAndCreatives) {
  const CampaignTerms terms = terms_of(compile_one(R"({
    "campaigns": [{"total_budget": null, "budget_limit_daily": "0.000000"}],
    "banners": [{"total_basket_value": "0.000000", "daily_budget": "0.000001"}],
    "banner_videos": [{"hourly_budget": 3, "deals": "a:12.5,b:1"}]})"_json));
  EXPECT_EQ(terms.limits, (Limits{.total = Money{}, .daily = Money{}}));
  EXPECT_THAT(
      terms.creatives,
      ElementsAre(
          CreativeTerms{"1", CreativeKind::banner, dollars("0.002"), {.daily = dollars("1e-6")}},
          CreativeTerms{
              "1", CreativeKind::video, dollars("0.0125"), {.hourly = dollars("3")}, true}));
}

TEST(Terms, AreSharedOnlyIfAnotherRegionIsNamed) {
  const auto campaigns = compile_all(R"({"campaigns":
    [{"regions": "US"}, {"regions": "us, US,"}, {"regions": "EU; us"}]})"_json);
  EXPECT_FALSE(terms_of(campaigns.at(0)).is_shared);
  EXPECT_FALSE(terms_of(campaigns.at(1)).is_shared);
  EXPECT_TRUE(terms_of(campaigns.at(2)).is_shared);
}

TEST(Terms, CarryTheScheduleAndThePacing) {
  const auto campaigns = compile_all(R"({"campaigns": [{}, {}, {}],
    "crosstalk_pacing": [{"id": 2, "pacing": "traffic"}, {"id": 3, "pacing": "slow"}]})"_json);
  EXPECT_EQ(terms_of(campaigns.at(0)).schedule, Schedule{.end = midnight(2030y / January / 1)});
  EXPECT_EQ(terms_of(campaigns.at(0)).pacing, Pacing::fast);
  EXPECT_EQ(terms_of(campaigns.at(1)).pacing, Pacing::traffic);
  EXPECT_THAT(campaigns.at(2).problems,
              ElementsAre(HasSubstr("crosstalk_pacing row 3, pacing: 'slow' is not fast")));
}

TEST(Pacing, SaysWhatItSpreads) {
  json rows = R"({"campaigns": [{}], "crosstalk_pacing": [{"pacing": "even"}]})"_json;
  const auto words = [&] { return describe_pacing(compile_one(rows)); };
  EXPECT_THAT(words(), HasSubstr("nothing to pace: give it"));
  rows["campaigns"][0]["budget_limit_hourly"] = 1;
  EXPECT_EQ(words(), "It spreads the hourly limit of 1.0 over the hour, evenly.");
  rows["campaigns"][0]["activate_time"] = "2029-01-01";
  EXPECT_THAT(words(), HasSubstr("total budget of 10.0 over the campaign's dates"));
  rows["campaigns"][0]["budget_limit_daily"] = 2;
  EXPECT_THAT(words(), HasSubstr("daily limit of 2.0 over the day"));
  rows["banners"] = R"([{"deals": "a:1"}])"_json;
  EXPECT_THAT(words(), HasSubstr("nothing to pace: every creative has deals"));
  rows["banners"].push_back(json::object());
  EXPECT_THAT(words(), testing::EndsWith("not paced: banner 1."));
}

TEST(HighestBid, ParksAnActiveCreativeOrDealAboveIt) {
  const Tables tables = tables_of(R"({"banner_videos": [{"deals": "a:9,b:9.000001"}],
    "banners": [{"bid_ecpm": 9}, {"bid_ecpm": 900}, {"bid_ecpm": 900, "status": "Pending"}]})"_json);
  EXPECT_THAT(compile(tables, {.region = "US"}).at(0).problems, IsEmpty());
  EXPECT_THAT(compile(tables, {.region = "US", .bid_max = Money::parse_cpm("9")}).at(0).problems,
              ElementsAre("banners row 2, bid_ecpm: '900' is above the highest allowed bid, a "
                          "CPM of 9.0 (budget.bid_max_cpm)",
                          HasSubstr("banner_videos row 1, deals: 'b:9.000001' is above")));
}

TEST(Flight, IsTheOverlapWithTheTargets) {
  const Campaign campaign = compile_one(R"({
    "campaigns": [{"activate_time": "2029-01-02 03:04:05.678900"}],
    "targets": [{"activate_time": "0000-00-00 00:00:00", "expire_time": "2029-01-20 00:00:00"},
                {"expire_time": "2029-01-09 00:00:00"}],
    "banners": [{"interval_start": "2029-01-05", "target_id": 2}, {}]})"_json);
  EXPECT_EQ(campaign.flight(), (Flight{midnight(2029y / January / 2) + 3h + 4min + 5678ms,
                                       midnight(2029y / January / 20)}));
  EXPECT_EQ(campaign.creatives[0].flight,
            (Flight{midnight(2029y / January / 5), midnight(2029y / January / 9)}));
  EXPECT_EQ(campaign.creatives[1].flight, Flight{});
}

TEST(Flight, OfACampaignWithoutAnEndIsOver) {
  const Campaign campaign = compile_one(R"({"campaigns": [{"expire_time": null}]})"_json);
  EXPECT_FALSE(campaign.flight().contains(midnight(2029y / January / 1)));
}

TEST(Creative, IsActiveUnlessItsStatusSaysOtherwise) {
  const Campaign campaign = compile_one(
      R"({"banners": [{"status": "ACTIVE "}, {"status": "Pending"}, {"status": null}]})"_json);
  EXPECT_TRUE(campaign.creatives[0].active);
  EXPECT_FALSE(campaign.creatives[1].active);
  EXPECT_TRUE(campaign.creatives[2].active);
}

TEST(DayPart, AllowsExactlyItsHours) {
  json week;
  for (const char* day :
       {"sunday", "Monday", "tuesday", "wednesday", "thursday", "friday", "saturday"}) {
    week[day] = std::vector<int>(24, 0);
  }
  week["Monday"][9] = 1;
  week["saturday"][23] = true;
  const Campaign campaign = compile_one({{"campaigns", {{{"day_parting_utc", week.dump()}}}}});
  ASSERT_THAT(campaign.problems, IsEmpty());
  const WallTime monday = midnight(2029y / January / 1);
  EXPECT_FALSE(campaign.schedule.includes_hour_of(monday + 9h - 1ms));
  EXPECT_TRUE(campaign.schedule.includes_hour_of(monday + 9h));
  EXPECT_FALSE(campaign.schedule.includes_hour_of(monday + 10h));
  EXPECT_TRUE(campaign.schedule.includes_hour_of(monday - 24h - 1ms));
  EXPECT_FALSE(campaign.schedule.includes_hour_of(monday - 24h));
  EXPECT_TRUE(compile_one(json::object()).schedule.includes_hour_of(monday));

  week["friday"].erase(0);
  EXPECT_THAT(compile_one({{"campaigns", {{{"day_parting_utc", week.dump()}}}}}).problems,
              ElementsAre(HasSubstr("friday needs 24 flags")));
}

// Each OR names the next one twice, which would double the work at every level.
json nested_ors(int depth) {
  json rules;
  for (int id = 1; id <= depth; ++id) {
    const std::string next = std::to_string(id + 1);
    rules.push_back({{"operator", "OR"}, {"operand", std::string{next}.append(",").append(next)}});
  }
  rules.push_back({{"operator", "EXISTS"}, {"rtbspecification", "app"}});
  return {{"rtb_standards", rules}};
}

TEST(Or, NestsUpToALimit) {
  EXPECT_EQ(as_bidder_sees(compile_one(nested_ors(32)))["attributes"][0]["value"].size(), 1);
  EXPECT_THAT(compile_one(nested_ors(33)).problems, ElementsAre(HasSubstr("more than 32 deep")));
}

TEST(Blocklists, AreTheUploadedListsThatItMustAvoid) {
  const Campaign campaign = compile_one(R"({
    "targets": [{"list_of_domains": "$bad", "domain_targetting": "blacklist"}],
    "rtb_standards": [
      {"rtbspecification": "user.id", "operator": "MEMBER", "operand": "$audience"},
      {"rtbspecification": "device.ip", "operator": "NOT_MEMBER", "operand": "@CIDR"},
      {"rtbspecification": "site.page", "operator": "EQUALS",
       "operand": "\"op\":\"NOT_MEMBER\",\"value\":\"$text"}],
    "campaigns_rtb_standards": [{"rtb_standard_id": 1}, {"rtb_standard_id": 3}],
    "banners_rtb_standards": [{"banner_id": 1, "rtb_standard_id": 2}]
  })"_json);
  EXPECT_THAT(blocklists_of(campaign), ElementsAre("$bad", "@CIDR"));
}

}  // namespace
}  // namespace crosstalk::campaign
