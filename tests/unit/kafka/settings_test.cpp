#include "kafka/settings.hpp"

#include <gtest/gtest.h>

#include "daemon/config.hpp"

namespace crosstalk::kafka {
namespace {

std::string brokers(std::string_view json, Environment environment = {}) {
  Config config{"config.json", json, std::move(environment)};
  std::string found = Settings::read(config).properties.at("bootstrap.servers");
  return config.problems().empty() ? found : config.problems().front();
}

TEST(Brokers, ComeFromTheSettingThenTheStatusChannelThenTheVariable) {
  const Environment variable{{"BROKERLIST", "[c:3, d:4]"}};
  EXPECT_EQ(brokers(R"({"kafka":{"brokers":"a:1"},"zeromq":{"status":"kafka://[b:2]&topic=s"}})"),
            "a:1");
  EXPECT_EQ(brokers(R"({"zeromq":{"status":"kafka://[b:2]&topic=s"}})", variable), "b:2");
  EXPECT_EQ(brokers(R"({"zeromq":{"status":"kafka://[$BROKERLIST]&topic=s"}})", variable),
            "c:3,d:4");
  EXPECT_EQ(brokers(R"({"zeromq":{"status":"tcp://b:2&status"}})", variable), "c:3,d:4");
  EXPECT_EQ(brokers(R"({"zeromq":{"status":"$STATUSCHANNEL"}})", variable), "c:3,d:4");
  EXPECT_EQ(brokers("{}"), "localhost:9092");
}

TEST(Brokers, MayBeListedInAnyUsualWay) {
  for (const std::string list : {R"("a:1,b:2")", R"(" [a:1, b:2,] ")", R"(["a:1","b:2"])"}) {
    EXPECT_EQ(brokers(R"({"kafka":{"brokers":)" + list + "}}"), "a:1,b:2") << list;
  }
  EXPECT_EQ(brokers(R"({"kafka":{"brokers":"[::1]:1,[::1]:2"}})"), "[::1]:1,[::1]:2");
}

TEST(Settings, NameTheirMistakes) {
  EXPECT_NE(brokers(R"({"kafka":{"brokers":"a:port"}})").find("not host:port"), std::string::npos);
  EXPECT_NE(brokers(R"({"kafka":{"properties":{"sasl.pasword":"x"}}})").find("sasl.pasword"),
            std::string::npos);
}

}  // namespace
}  // namespace crosstalk::kafka
