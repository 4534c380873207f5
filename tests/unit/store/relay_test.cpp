#include "store/relay.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "protocol/command.hpp"
#include "protocol/snapshot.hpp"
#include "store/command_check.hpp"
#include "store/transfer.hpp"

namespace crosstalk::store {
namespace {

using protocol::Action;
using protocol::store_origin;
using protocol::Verb;
using protocol::write_del;
using protocol::write_set;
using Bodies = std::vector<std::string>;
using enum Verdict;

constexpr std::string_view bid_record = R"({"PRICE":"2.5"})";
constexpr std::string_view status_map = R"({"campaigns":["101"]})";
constexpr WallTime start = from_epoch_ms(1'800'000'000'000);
constexpr WallTime deadline = start + 300s;

std::string java_command(std::string_view members, std::string_view java_class = "BasicCommand") {
  return fmt::format(R"({{{},"serialClass":"com.jacamars.dsp.rtb.commands.{}"}})", members,
                     java_class);
}

class Store : public testing::Test, private Outlet {
 protected:
  Verdict receive(std::string_view topic, const std::string& body) {
    published.clear();
    return relay.receive({topic, body}, now);
  }
  Verdict write(std::string_view origin, Action action, std::string_view key,
                std::string_view payload = "", std::optional<WallTime> expire = deadline) {
    return receive("context", protocol::write_operation({origin, action, key, expire}, payload));
  }
  Verdict command(const std::string& sender, Verb verb) {
    return receive("commands", protocol::encode({.verb = verb, .id = sender + ":1"}, "crosstalk"));
  }
  protocol::LeaseAnswer claim(const std::string& holder) {
    return lease.answer({holder, "pulse"}, now.steady);
  }
  void release(const std::string& holder) { lease.answer({holder, "pulse", true}, now.steady); }
  void restart() { lease = Lease::load("lease", lease.save(now.steady), now.steady); }

  // The number of messages that the store then sends by itself.
  std::size_t advance(Duration time) {
    published.clear();
    now = {now.wall + time, now.steady + time};
    relay.tick(now);
    return published.size();
  }
  std::string stored(std::string_view key) const {
    return std::string{keys.find(key, now.wall).value_or(Record{}).body};
  }

  Now now{start, SteadyTime{1h}};
  Keyspace keys;
  Lease lease;
  Relay relay{{.data_bytes_max = 100'000}, keys, lease, *this};
  Bodies published;

 private:
  void publish(std::string_view, std::string_view body) override { published.emplace_back(body); }
  void persist(std::string_view) override {}
};

TEST_F(Store, AKeyLivesUntilItsDeadline) {
  write("bidder", Action::hmset, "request", bid_record);
  advance(300s - 1ms);
  EXPECT_NE(stored("request"), "");
  advance(1ms);
  EXPECT_EQ(stored("request"), "");
}

TEST_F(Store, ACounterStartedTwiceCountsBothWinsAndKeepsItsFirstDeadline) {
  write("a", Action::incr, "capped_1", "1");
  write("b", Action::incr, "capped_1", "1", deadline + 1h);
  EXPECT_EQ(stored("capped_1"), "2");
  advance(300s);
  write("b", Action::incr, "capped_1", "1", deadline + 1h);
  EXPECT_EQ(stored("capped_1"), "1");
}

TEST_F(Store, AddingToAnUnknownKeyIsOnlyRelayedAndToAValueIsWithheld) {
  EXPECT_EQ(write("a", Action::incr, "unknown", "2", {}), relayed);
  EXPECT_EQ(stored("unknown"), "");
  write("a", Action::hmset, "request", bid_record);
  EXPECT_EQ(write("b", Action::incr, "request", "2", {}), not_a_counter);
}

TEST_F(Store, ACounterThatAnOutsiderHitIsCountedUpAgain) {
  write("bidder", Action::hmset, "host", status_map);
  write("a", Action::incr, "capped_1", "1");
  write("a", Action::incr, "capped_1", "2", {});
  const Bodies recount{
      protocol::write_operation({store_origin, Action::incr, "capped_1", deadline}, "1"),
      protocol::write_operation({store_origin, Action::incr, "capped_1"}, "2")};
  EXPECT_EQ(write("bidder", Action::hmset, "capped_1", bid_record), protected_key);
  EXPECT_EQ(published, recount);
  EXPECT_EQ(write("bidder", Action::del, "capped_1"), protected_key);
  EXPECT_EQ(published, recount);
  EXPECT_EQ(write("operator", Action::del, "capped_1"), relayed);
}

TEST_F(Store, AGuardedKeyWithNoValueIsClearedInTheSenderButThePoolIsNeverAbsent) {
  for (const char* key : {"accountingsystem", "users-database", "master-blacklist", "capped_1"}) {
    EXPECT_EQ(write("bidder", Action::hmset, key, bid_record), protected_key);
    EXPECT_EQ(published, Bodies{write_del(store_origin, key)});
  }
  EXPECT_EQ(write("bidder", Action::del, "bidderspool"), protected_key);
  EXPECT_EQ(published, Bodies{write_set(store_origin, "bidderspool", "[]", deadline)});
  EXPECT_EQ(write("bidder", Action::set, "bidderspool", R"("name")"), protected_key);
}

TEST_F(Store, ALargeValueIsSentAgainOnceForManyRefusals) {
  const std::string list = '"' + std::string(50'000, 'x') + '"';
  write("manager", Action::set, "users-database", list);
  for (int i = 0; i < 3; ++i) write("bidder", Action::del, "users-database");
  advance(250ms);
  EXPECT_EQ(published, Bodies{write_set(store_origin, "users-database", list, deadline)});
  EXPECT_EQ(advance(1s), 0);
}

TEST_F(Store, OnlyItsShutdownNoticeRemovesABidder) {
  write("bidder", Action::hmset, "host", status_map);
  EXPECT_EQ(write("java-manager", Action::set, "host", R"("host")"), relayed);
  EXPECT_EQ(write("bidder", Action::del, "host"), protected_key);
  EXPECT_EQ(write("bidder", Action::hmset, "host", bid_record), protected_key);
  EXPECT_EQ(write("restarted", Action::hmset, "host", status_map), relayed);

  receive("responses", java_command(R"("cmd":7,"from":"host")", "ShutdownNotice"));
  EXPECT_EQ(published.back(), write_del(store_origin, "host"));
  EXPECT_EQ(stored("host"), "");
}

TEST_F(Store, WithNoLeaseTheJavaManagerKeepsItsKeysAndBiddersDoNot) {
  write("bidder", Action::hmset, "host", status_map);
  EXPECT_EQ(write("bidder", Action::set, "accountingsystem", "1"), protected_key);
  EXPECT_EQ(write("java", Action::set, "accountingsystem", "1"), relayed);
  EXPECT_EQ(write("new bidder", Action::del, "accountingsystem"), protected_key);
  EXPECT_EQ(write("java", Action::del, "accountingsystem"), relayed);
  EXPECT_EQ(command("java", Verb::add_campaign), relayed);
  EXPECT_EQ(advance(1h), 0);
}

TEST_F(Store, AManagersShutdownNoticeTakesTheDeadmanKeyWithIt) {
  write("java", Action::set, "accountingsystem", "1");
  receive("commands", java_command(R"("cmd":7,"from":"crosstalk")"));
  EXPECT_EQ(stored("accountingsystem"), "");
}

TEST_F(Store, AFullStoreStillRelaysAndKeepsTheManagersKeys) {
  const std::string large = '"' + std::string(100'000, 'x') + '"';
  write("bidder", Action::set, "vast", "1");
  EXPECT_EQ(write("bidder", Action::set, "vast", large), relayed);
  EXPECT_EQ(stored("vast"), "");
  EXPECT_EQ(relay.writes_not_kept(), 1);
  write("manager", Action::set, "users-database", large);
  EXPECT_NE(stored("users-database"), "");
}

TEST_F(Store, BiddersStatusesMayTakeTwiceTheLimitAndNoMore) {
  for (int i = 0; i < 5000; ++i) write("bidder", Action::hmset, std::to_string(i), status_map);
  EXPECT_GT(keys.encoded_bytes(), 190'000);
  EXPECT_LE(keys.encoded_bytes(), 200'000);
}

TEST_F(Store, ASnapshotEndsWithBiddersAndThenTheManagersKeysAsTheyAreByThen) {
  write("manager", Action::set, "accountingsystem", "1");
  write("bidder", Action::hmset, "host", status_map);
  for (int i = 0; i < 700; ++i) write("b", Action::set, std::to_string(i), "1");
  Transfer transfer{keys};
  std::string stream = transfer.next_piece(now.wall);
  ASSERT_FALSE(transfer.finished());
  write("manager", Action::set, "accountingsystem", "2");
  while (!transfer.finished()) stream += transfer.next_piece(now.wall);

  std::string_view rest = stream;
  const auto bodies = protocol::take_snapshot_bodies(rest);
  ASSERT_EQ(bodies.size(), 702);
  EXPECT_EQ(bodies[700], stored("host"));
  EXPECT_EQ(bodies[701], stored("accountingsystem"));
}

TEST_F(Store, AStandbyTakesOverAfterTwoSecondsOfSilence) {
  EXPECT_TRUE(claim("first").fresh);
  EXPECT_FALSE(claim("first").fresh);
  advance(1999ms);
  EXPECT_FALSE(claim("second").granted);
  EXPECT_EQ(command("second", Verb::stop_bidder), not_lease_holder);
  EXPECT_EQ(command("firstborn", Verb::stop_bidder), not_lease_holder);
  EXPECT_EQ(advance(1ms), 0);
  EXPECT_TRUE(claim("second").fresh);
  EXPECT_EQ(write("first", Action::set, "pulse", "1"), protected_key);
  EXPECT_EQ(write("second", Action::set, "pulse", "1"), relayed);
}

TEST_F(Store, AStandbyThatCannotSteerYetDoesNotPutOffTheStop) {
  const auto prepare = [this] {
    return lease.answer({.holder = "second", .preparing = true}, now.steady);
  };
  claim("first");
  advance(2s);
  EXPECT_TRUE(prepare().handed_over);
  EXPECT_FALSE(claim("third").granted);
  EXPECT_EQ(advance(2999ms), 0);
  EXPECT_FALSE(prepare().fresh);
  EXPECT_EQ(advance(1ms), 1);
  EXPECT_FALSE(claim("third").granted);

  const protocol::LeaseAnswer steering = claim("second");
  EXPECT_TRUE(steering.fresh && !steering.handed_over);
  EXPECT_EQ(advance(4s), 0);
}

TEST_F(Store, BiddersAreStoppedAfterFiveSecondsAndEachSecondUntilAClaim) {
  claim("manager");
  EXPECT_EQ(advance(4999ms), 0);
  EXPECT_EQ(advance(1ms), 1);
  EXPECT_TRUE(check_command(published.at(0)));
  EXPECT_EQ(advance(999ms), 0);
  EXPECT_EQ(advance(1ms), 1);
  EXPECT_TRUE(claim("manager").fresh);
  EXPECT_EQ(advance(1s), 0);
}

TEST_F(Store, AfterAReleaseNothingThatCouldRestartABidderPasses) {
  claim("manager");
  release("stranger");
  EXPECT_EQ(advance(0ms), 0);
  release("manager");
  EXPECT_EQ(advance(0ms), 1);
  for (const Verb verb :
       {Verb::add_campaign, Verb::add_campaigns, Verb::delete_campaign, Verb::start_bidder}) {
    EXPECT_EQ(command("manager", verb), lease_lapsed);
  }
  EXPECT_EQ(receive("commands", java_command(R"("id":"manager:1")", "StartBidder")), lease_lapsed);
  EXPECT_EQ(write("manager", Action::set, "pulse", "1"), lease_lapsed);
  EXPECT_EQ(write("manager", Action::del, "pulse"), relayed);
  EXPECT_EQ(command("manager", Verb::set_price), relayed);
  EXPECT_EQ(command("stranger", Verb::set_price), not_lease_holder);
}

TEST_F(Store, AfterARestartAHolderHasAMomentToReturn) {
  claim("manager");
  restart();
  EXPECT_FALSE(claim("standby").granted);
  EXPECT_EQ(advance(lease_grace - 1ms), 0);
  EXPECT_TRUE(claim("manager").fresh);
  restart();
  EXPECT_EQ(advance(lease_grace), 1);
  restart();
  EXPECT_EQ(lease.state(now.steady), Lease::State::lapsed);
}

TEST_F(Store, ADamagedLeaseFileStopsBidders) {
  claim("manager");
  lease = Lease::load("lease", lease.save(now.steady).substr(0, 30), now.steady);
  EXPECT_EQ(advance(0ms), 1);
}

TEST(CommandCheck, PassesWhatJacksonCanRead) {
  for (const char* members : {R"("cmd":2)", "", R"("cmd":"2","target":101,"name":null)",
                              R"("price":"NaN","timestamp":1.5e12,"unknown":[{}])"}) {
    EXPECT_TRUE(check_command(java_command(members))) << members;
  }
}

TEST(CommandCheck, WithholdsWhatWouldEndTheListener) {
  for (const std::string& body : Bodies{
           "",
           R"({"cmd":2})",
           R"({"serialClass":"com.jacamars.dsp.rtb.commands.StopBidder"})",
           R"({"cmd":2, "serialClass":"com.jacamars.dsp.rtb.commands.StopBidder"})",
           R"({"cmd":2,"serialClass": "com.jacamars.dsp.rtb.commands.StopBidder"})",
           R"({"cmd":2,"serialClass":"com.jacamars.dsp.rtb.commands."})",
           R"({"cmd":2,"serialClass":"java.util.HashMap"})",
           java_command(R"("cmd":2)") + "\n",
           java_command(R"("cmd":2)", "Unknown"),
           java_command(R"("cmd":2)", "PixelClickConvertLog"),
           java_command(R"("cmd":22)", "HeartBeatCrosstalk"),
           java_command(R"("cmd":"stop")"),
           java_command(R"("cmd":4294967298)"),
           java_command(R"("cmd":2,"to":["a"])"),
           java_command(R"("price":"nan")"),
           java_command(R"("timestamp":true)"),
           java_command(R"("msg":"serialClass")"),
           java_command(R"("campaigns":"101")", "Echo"),
           java_command(R"("bid":{})", "Echo"),
       }) {
    EXPECT_FALSE(check_command(body)) << body;
  }
}

}  // namespace
}  // namespace crosstalk::store
