#include "protocol/command.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

namespace crosstalk::protocol {
namespace {

using nlohmann::json;

TEST(Command, EndsWithItsClassAndNamesOneBidderLiterally) {
  EXPECT_EQ(
      encode({Verb::set_price, "m:1", "east:b1.example", "101", "7", Money::from_nanos(2'500'000)},
             "crosstalk"),
      R"({"cmd":13,"from":"crosstalk","to":"east\\:b1\\.example","id":"m:1","name":"101",)"
      R"("target":"7","price":2.5,"serialClass":"com.jacamars.dsp.rtb.commands.SetPrice"})");
}

TEST(Command, UsersTextCannotMisleadThePositionalParser) {
  const std::string text = R"(serialClass "serialClass rtb.jmq.Ping)";
  const std::string body = encode({.verb = Verb::load_list, .target = text}, "crosstalk");
  EXPECT_EQ(body.find("\"serialClass"), body.rfind("\"serialClass"));
  EXPECT_EQ(body.find("Ping"), std::string::npos);
  EXPECT_EQ(json::parse(body).value("target", ""), text);
}

TEST(Response, ARefusalToStartIsNotAStart) {
  const auto kind = [](const std::string& message) {
    return decode_response(
               json{{"name", "StartBidder Response"}, {"from", "b"}, {"msg", message}}.dump())
        ->kind;
  };
  EXPECT_EQ(kind("running"), Response::Kind::started);
  EXPECT_EQ(kind("Error, the deadmanswitch is not present"), Response::Kind::stopped);
  EXPECT_FALSE(decode_response(R"({,"serialClass":"com.jacamars.dsp.rtb.jmq.Ping"})"));
}

TEST(Response, AllThatARealBidderSentIsRead) {
  const std::filesystem::path cases = "../shared/cases/wire";
  if (!exists(cases)) GTEST_SKIP() << cases << " is absent";
  int answers = 0;
  std::string line;
  for (std::ifstream file{cases / "commands.jsonl"}; std::getline(file, line);) {
    const json sample = json::parse(line);
    for (const json& body : sample["responses"]) {
      EXPECT_EQ(decode_response(body.get<std::string>()).value().id,
                json::parse(sample["command"].get<std::string>()).value("id", ""));
      ++answers;
    }
  }
  EXPECT_EQ(answers, 29);

  using enum Response::Kind;
  std::vector<Response::Kind> kinds;
  for (std::ifstream file{cases / "responses.jsonl"}; std::getline(file, line);) {
    kinds.push_back(decode_response(json::parse(line)["body"].get<std::string>()).value().kind);
  }
  EXPECT_EQ(kinds, (std::vector{echo, echo, echo, stopped, started, shutdown}));
}

}  // namespace
}  // namespace crosstalk::protocol
