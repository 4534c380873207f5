#include <gmock/gmock.h>

#include <cstdlib>

#include "ad_groups/account_json.hpp"
#include "ad_groups/requests.hpp"
#include "ad_groups/shares.hpp"
#include "world.hpp"

namespace crosstalk::ad_groups {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const Rules quick{.expiry = 10s};
constexpr WallTime first_day = midnight - 24h;

Terms terms(std::string_view budget, std::optional<double> rate = {}) {
  return {shoes, 0, "Shoes", dollars(budget), dollars("0.2"), rate};
}

std::uint64_t seed_count() {
  const char* asked = std::getenv("SEEDS");
  return asked == nullptr ? 12 : std::stoull(asked);
}

// Requests, and every fault that can come between two ticks.
void shake(World& world, Duration time) {
  const double load = 0.02 * (1 + world.below(20));
  for (; time > 0ms; time -= tick) {
    const std::size_t gate = world.below(world.gates.size());
    if (world.chance(load)) world.request(gate, world.chance(0.01) ? 500 : 1);
    if (world.chance(0.001)) world.restart_controller();
    if (world.chance(0.0003)) world.restart_gate(gate);
    if (world.chance(0.0005)) world.gates[gate].purse.leave();
    const auto flip = [&world](bool& is_well) {
      is_well ^= world.chance(is_well ? 0.0005 : 0.002);
    };
    flip(world.is_counting);
    flip(world.is_storing);
    world.gates[gate].is_cut_off ^= world.chance(world.gates[gate].is_cut_off ? 0.003 : 0.001);
    world.run(tick);
  }
}

World faulty_world(std::uint64_t seed, const Terms& terms) {
  World world{seed, quick, terms, 1 + static_cast<int>(seed % 3)};
  world.loss = 0.02;
  world.speed = 0.3;
  return world;
}

TEST(AcrossFaults, NoDayIsOverspentWhenEachInsertionReservesItsPrice) {
  for (std::uint64_t seed = 1; seed <= seed_count(); ++seed) {
    const Terms set = terms(seed % 2 == 0 ? "20" : "200", 1);
    World world = faulty_world(seed, set);
    world.true_rate = 1;
    world.delay_max = 1ms * world.below(10'000);
    shake(world, 4min);
    for (const WallTime day : {first_day, midnight}) {
      EXPECT_LE(world.spent[day], set.daily_budget) << "seed " << seed;
    }
    EXPECT_GT(world.spent[first_day] + world.spent[midnight], Money{}) << "seed " << seed;
  }
}

TEST(AcrossFaults, ReservationsThatHaveNotExpiredNeverPassTheBudget) {
  for (std::uint64_t seed = 1; seed <= seed_count(); ++seed) {
    const Terms set = terms(seed % 2 == 0 ? "5" : "50");
    World world = faulty_world(seed, set);
    shake(world, 3min);
    ASSERT_FALSE(world.admitted.empty());
    Money reserved;
    auto oldest = world.admitted.begin();
    for (const auto& [time, amount] : world.admitted) {
      for (; oldest->first + quick.expiry <= time; ++oldest) reserved = reserved - oldest->second;
      ASSERT_LE(reserved += amount, set.daily_budget) << "seed " << seed;
    }
  }
}

TEST(ASteadyLoad, LandsWithinOnePercentWhateverTheTrueRate) {
  for (const double rate : {0.2, 0.5, 0.6, 0.8, 1.0}) {
    World world{7, quick, terms("500"), 2};
    world.true_rate = rate;
    world.delay_max = 2s;
    while (world.now.wall < midnight - 3s) {
      world.request(world.below(2), rate < 0.5 ? 3 : 1);
      world.run(tick);
    }
    EXPECT_GE(world.spent[first_day], dollars("495")) << rate;
    EXPECT_LE(world.spent[first_day], dollars("505")) << rate;
    EXPECT_NEAR(world.group().in_flight.rate(0.5), rate, 0.06);
  }
}

TEST(ABudget, GoesToTheGateThatHasTheRequests) {
  World world{1, {}, terms("100"), 3};
  int admitted = 0;
  for (int turn = 0; turn < 200; ++turn) {
    admitted += world.request(2, 100);
    world.run(tick);
  }
  EXPECT_EQ(admitted, 1000);
  EXPECT_EQ(world.group().in_flight.reserved(), dollars("100"));
}

TEST(AGate, ThatDiesTakesOnlyATenthOfALargeBudgetWithIt) {
  for (const auto& [budget, held] : {std::pair{"1000", "100"}, {"100", "20"}, {"10", "9"}}) {
    Holding holding;
    share_out(dollars(budget), dollars("0.001"), std::array{&holding});
    EXPECT_EQ(holding.unused(), dollars(held));
  }
}

TEST(InFlightSpend, FallsWhenItIsChargedOrExpires) {
  World world{1, quick, terms("1"), 1};
  EXPECT_EQ(world.request(0, 11), 10);
  world.run(1s);
  world.bank().charge(shoes, 2, midnight - 1h, world.now.wall);
  EXPECT_EQ(poll_json(world.group(), world.bank()),
            R"({"adGroupId":101,"actual":0.4,"predicted":0.6})");
  world.run(8s);
  EXPECT_EQ(world.request(0), 0);
  world.run(4s);
  EXPECT_EQ(world.request(0, 11), 6);
}

TEST(WhileImpressionsAreNotCounted, NothingExpiresAndGrantsRunOut) {
  World world{1, quick, terms("100"), 1};
  world.request(0);
  world.is_counting = false;
  world.run(20s);
  EXPECT_EQ(world.group().in_flight.reserved(), dollars("0.1"));
  EXPECT_EQ(world.request(0), 0);
  world.is_counting = true;
  world.run(3s);
  EXPECT_EQ(world.request(0), 1);
}

TEST(TheRate, IsNotLearntFromSilence) {
  World world{1, quick, terms("100"), 1};
  world.request(0, 500);
  world.run(15s);
  EXPECT_EQ(world.group().reserve(quick), dollars("0.1"));
}

TEST(Messages, ComeThroughWholeOrNotAtAll) {
  const std::string bytes = encode(Report{"a", 7, true, false, {{shoes, dollars("0.3"), 3, true}}});
  EXPECT_EQ(encode(decode_report(bytes).value()), bytes);
  EXPECT_FALSE(decode_report(bytes.substr(0, bytes.size() - 1)));
  EXPECT_FALSE(decode_report("[2" + bytes.substr(2)));
}

TEST(Requests, AreReadAsPeopleWriteThem) {
  RequestParser parser;
  const auto [is_batch, all] = parser.parse(
      R"( [{"adgroupid":" 101 "}, {"adGroupId":7.0,"seller":{"system":"a.example","account":12}}])");
  ASSERT_TRUE(is_batch && all.size() == 2);
  EXPECT_EQ(all[0].group, 101);
  EXPECT_EQ(all[1].group, 7);
  EXPECT_EQ(all[1].seller_account, "12");
  for (const auto& [body, cause] : std::map<std::string, std::string>{
           {"", "must be JSON"},
           {"{}", "adGroupId is missing"},
           {R"([{"adGroupId":1},{"adGroupId":1.5}])", "At index 1: adGroupId is \"1.5\""},
           {R"({"adGroupId":1,"seller":{"system":"a.example"}})", "system and account"}}) {
    const std::string& text = body;
    EXPECT_THAT([&] { parser.parse(text); }, ThrowsMessage<Invalid>(HasSubstr(cause)));
  }
}

TEST(Accounts, KeepEveryDigitAndNameEachMistake) {
  EXPECT_EQ(terms_in(R"({"dailyBudget":"123456789.123456789","itemPrice":1.0E-4})", 1, nullptr)
                .daily_budget.text(),
            "123456789.123456789");
  for (const auto& [body, cause] :
       std::map<std::string, std::string>{{R"({"itemPrice":1})", "needs dailyBudget"},
                                          {R"({"dailyBudget":-1})", "negative"},
                                          {R"({"dailyBudget":"1,5"})", "must be a number"},
                                          {R"({"daily_budget":1})", "no member \"daily_budget\""},
                                          {R"({"impressionRate":50})", "at most 1"},
                                          {R"({"adGroupId":2})", "in the path"}}) {
    const std::string& text = body;
    EXPECT_THAT([&] { terms_in(text, 1, nullptr); }, ThrowsMessage<Invalid>(HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace crosstalk::ad_groups
