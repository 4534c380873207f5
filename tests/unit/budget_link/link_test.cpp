#include <gtest/gtest.h>

#include "budget_link/beacon.hpp"
#include "budget_link/messages.hpp"

namespace crosstalk::budget_link {
namespace {

// A machine whose steady clock started at a time of its own.
struct End {
  explicit End(Duration uptime) : now{uptime}, conversation{{WallTime{uptime}, now}} {}

  Header send() { return conversation.next_header(now); }
  bool hear(const Header& header) { return conversation.accept(header, now); }

  SteadyTime now;
  Conversation conversation;
};

struct Link : testing::Test {
  Link() {
    EXPECT_TRUE(controller.hear(manager.send()));
    EXPECT_TRUE(manager.hear(controller.send()));
  }

  End manager{5h};
  End controller{900h};
};

TEST(Allegiance, GoesToTheHighestEpochAndNeverBack) {
  Allegiance client;
  const SteadyTime now{1h};
  client.hear("b", {Beacon::of_standby}, now);
  EXPECT_EQ(client.leader(), "");
  client.hear("a", {5}, now);
  client.hear("b", {6}, now);
  client.hear("a", {5}, now + 1h);
  EXPECT_FALSE(client.trust_if_unrivalled("a"));
  EXPECT_EQ(client.leader(), "b");
  EXPECT_EQ(client.question().epoch, 6);
}

TEST(Allegiance, ChangesBetweenEqualsOnlyAfterSilence) {
  Allegiance client;
  const SteadyTime now{1h};
  client.hear("a", {0}, now);
  client.hear("b", {0}, now + 500ms);
  EXPECT_EQ(client.leader(), "a");
  client.hear("b", {0}, now + 1s);
  EXPECT_EQ(client.leader(), "b");
}

TEST(Beacons, AreToldFromAllOtherMessages) {
  EXPECT_EQ(Beacon::decode(Beacon{7}.encode()).value().epoch, 7);
  EXPECT_FALSE(Beacon::decode(encode(Message{})));
  EXPECT_FALSE(Beacon::decode("epoch 9223372036854775807"));
}

TEST_F(Link, SendsTheWholeStateOnceAfterALoss) {
  EXPECT_FALSE(manager.send().whole);  // It is lost.
  EXPECT_FALSE(controller.hear(manager.send()));
  const Header complaint = controller.send();
  EXPECT_FALSE(controller.hear(manager.send()));
  const Header second_complaint = controller.send();

  manager.hear(complaint);
  const Header whole = manager.send();
  EXPECT_TRUE(whole.whole);
  manager.hear(second_complaint);
  EXPECT_FALSE(manager.conversation.whole_is_due());
  EXPECT_TRUE(controller.hear(whole));
  EXPECT_TRUE(controller.hear(manager.send()));
}

TEST(Conversation, AWholeStateThatWasOvertakenIsIgnored) {
  End manager{5h};
  End controller{900h};
  controller.hear(manager.send());
  const Header whole = controller.send();
  EXPECT_TRUE(manager.hear(whole));
  EXPECT_TRUE(manager.hear(controller.send()));
  EXPECT_FALSE(manager.hear(whole));
  EXPECT_TRUE(manager.hear(controller.send()));
}

TEST_F(Link, BringsARestartedEndIntoStep) {
  controller = End{901h};
  EXPECT_FALSE(controller.hear(manager.send()));
  EXPECT_TRUE(manager.hear(controller.send()));
  EXPECT_TRUE(controller.hear(manager.send()));
}

TEST_F(Link, DatesAMessageThatWaitedByWhenItWasSent) {
  controller.now += 1s;
  const Header delayed = controller.send();
  const SteadyTime sent_at = manager.now + 1s;
  manager.now += 30s;
  manager.hear(delayed);
  EXPECT_EQ(manager.conversation.dated(), sent_at);
}

TEST_F(Link, TrustsNoDateThatWasMeantForAnEarlierProcess) {
  manager = End{6h};
  manager.send();
  manager.hear(controller.send());
  EXPECT_EQ(manager.conversation.dated(), std::nullopt);
}

const CampaignTerms terms{"101",
                          {.total = Money::from_nanos(INT64_MAX), .hourly = Money{}},
                          {{"7", CreativeKind::video, Money::from_nanos(-1)}}};

TEST(Messages, ArriveAsTheyWereSent) {
  const auto sent = decode(encode({{.number = 3}, FromManager{{terms}, {{"a\0b", 3}}}})).value();
  EXPECT_EQ(sent.header.number, 3);
  EXPECT_EQ(std::get<FromManager>(sent.body).terms, std::vector{terms});
  EXPECT_EQ(std::get<FromManager>(sent.body).removed.at(0).size(), 3);

  const wins::Position position{1, INT64_MIN, from_epoch_ms(3), {4, from_epoch_ms(5), 6}};
  const auto placed = decode(encode({{}, ToConsumer{.placements = {{{}, position}}}})).value();
  EXPECT_EQ(std::get<ToConsumer>(placed.body).placements.at(0).position, position);
}

TEST(Messages, AreRefusedIfCutShortOrOfAnotherVersion) {
  std::string bytes = encode({{}, FromManager{{terms}}});
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(decode(bytes.substr(0, size))) << size;
  }
  EXPECT_FALSE(decode(bytes + '\0'));
  bytes[0] += 2;
  EXPECT_FALSE(decode(bytes));
}

}  // namespace
}  // namespace crosstalk::budget_link
