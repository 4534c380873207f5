#include <gmock/gmock.h>

#include "daemon/asked_settings.hpp"
#include "daemon/bid_max.hpp"
#include "daemon/common_settings.hpp"
#include "mysql/login.hpp"
#include "protocol/channel.hpp"

namespace crosstalk {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST(Variables, ComeFromTheEnvironmentThenFromDefaults) {
  const Environment environment{{"PUBSUB", "store"}, {"SUBPORT", ""}};
  EXPECT_EQ(substitute("tcp://$PUBSUB:$SUBPORT&x", environment), "tcp://store:6001&x");
  EXPECT_EQ(substitute("$EXTERNAL/$THREADS", environment), "http://localhost:8080/2000");
  EXPECT_EQ(substitute("$JDBC", environment), std::nullopt);
  EXPECT_EQ(substitute("pa$$word$UNSET", environment), "pa$$word$UNSET");
}

TEST(Variables, ASecretThatLooksLikeAVariableStaysAsItIs) {
  EXPECT_EQ(substitute("$PASSWORD", {{"PASSWORD", "a$PUBSUB\""}}), "a$PUBSUB\"");
}

TEST(Variables, TheBrokerListMayBeInBrackets) {
  for (const char* list : {"a:1,b:2", "[a:1,b:2]"}) {
    EXPECT_EQ(substitute("kafka://[$BROKERLIST]", {{"BROKERLIST", list}}), "kafka://[a:1,b:2]");
  }
}

TEST(Settings, AnUnsetVariableDoesNotLiftALimitOnMoney) {
  const char* json = R"({"budget": {"bid_max_cpm": "$BID_MAX"}})";
  Config unset{"c.json", json, {}};
  read_bid_max(unset);
  EXPECT_THAT(unset.problems(), ElementsAre(HasSubstr("the variable BID_MAX")));

  Config set{"c.json", json, {{"BID_MAX", " 2.5"}}};
  EXPECT_EQ(read_bid_max(set), Money::parse_cpm("2.5"));
  EXPECT_EQ(set.limit("budget.platform_daily_cap"), "");
  EXPECT_THAT(set.problems(), IsEmpty());
}

TEST(Settings, EveryMistakeIsListedAtOnceAndNoSecretIs) {
  Config config{"c.json",
                R"({"listen": "0.0.0.0", "log": {"level": "loud"}, "trusted_networks": ["10/8"],
                    "mysql": {"login": "mysql://u:hunter2@db"}, "zeromq": {"xfrport": "70000"}})",
                {}};
  CommonSettings::read(config);
  read_region(config);
  mysql::Login::read(config);
  protocol::StoreChannels::read(config);
  EXPECT_THAT(
      config.problems(),
      ElementsAre(HasSubstr("c.json: trusted_networks has \"10/8\""),
                  HasSubstr("log.level is \"loud\""), HasSubstr("Set PASSWORD"),
                  HasSubstr("the variable REGION"),
                  AllOf(HasSubstr("mysql.login must have the form"), Not(HasSubstr("hunter2"))),
                  HasSubstr("zeromq.xfrport is \"70000\"")));
}

TEST(Settings, ADottedKeyIsTheSameAsNesting) {
  Config config{"c.json",
                R"({"log.level": "warn", "log": {"file": "a"}, "log.file": "b", "region": "US",
                    "region.old": "EU", "kafka.properties": {"linger.ms": 5}})",
                {}};
  EXPECT_EQ(config.text("log.level"), "warn");
  EXPECT_EQ(config.text("region"), "US");
  EXPECT_EQ(config.properties("kafka.properties").at("linger.ms"), "5");
  EXPECT_THAT(config.problems(), ElementsAre(HasSubstr("log.file is given twice")));
}

std::vector<std::string> misspellings_in(std::string_view json) {
  Config config{"c.json", json, {}};
  const AskedSettings asked;
  for (const char* key : {"password", "budget.daily_cap", "budget.on_min_ms", "app.port"}) {
    config.text(key);
  }
  asked.reject_misspellings(config);
  return config.problems();
}

TEST(Settings, ANearMissOfANameIsRefused) {
  for (const std::string name : {"dailyCap", "Daily-Cap", "daily_caps", "daly_cap", "dialy_cap"}) {
    EXPECT_THAT(misspellings_in(R"({"budget.)" + name + R"(": 1})"),
                ElementsAre("c.json: budget." + name +
                            " is not a setting. Write budget.daily_cap, or remove it."));
  }
  EXPECT_THAT(misspellings_in(R"({"pasword": "a", "App": {}, "budget": {"on_min": 1}})"),
              ElementsAre(HasSubstr("Write app,"), HasSubstr("Write password,"),
                          HasSubstr("Write budget.on_min_ms,")));
}

TEST(Settings, OtherProgramsMembersAndThoseSwitchedOffAreLeftAlone) {
  EXPECT_THAT(misspellings_in(R"({"Xpassword": "a", "_password": "b", "app": {"post": 1},
      "budget": {"off_min_ms": 1, "daily_cap": 1, "daily_cap2": 2}})"),
              IsEmpty());
}

TEST(Settings, BadJsonIsPlacedWithoutBeingQuoted) {
  EXPECT_THAT(
      [] { Config("c.json", "{\n\"password\": hunter2}", {}); },
      testing::ThrowsMessage<std::runtime_error>("c.json: not valid JSON at line 2, column 13."));
}

TEST(Settings, AFileAsAnEditorSavesItReadsLikeACleanOne) {
  Config config{"c.json",
                "\xEF\xBB\xBF{\r\n// Ours\r\n\"region\": \" us \", \"app\": {\"port\": \"81\"}}",
                {}};
  EXPECT_EQ(read_region(config), "US");
  EXPECT_EQ(config.port("app.port", "$CONTROL"), 81);
  EXPECT_THAT(config.problems(), IsEmpty());
}

TEST(Settings, AnUnsetPasswordVariableIsNoPassword) {
  Config config{"c.json", R"({"password": "$PASSWORD"})", {}};
  EXPECT_EQ(CommonSettings::read(config).access.password, "");
}

TEST(Login, ReadsAJdbcUrl) {
  const auto login =
      mysql::Login::parse("jdbc:mysql://db/rtb4free?user=ben&password=a%26b=c&useSSL=false");
  ASSERT_TRUE(login);
  EXPECT_EQ(login->server, (Address{"db", 3306}));
  EXPECT_EQ(login->database, "rtb4free");
  EXPECT_EQ(login->password, "a&b=c");
  EXPECT_EQ(mysql::Login::parse("jdbc:mysql://[::1]:9/d?user=u")->server, (Address{"::1", 9}));
  for (const char* url : {"jdbc:mysql://db?user=u", "jdbc:mysql://db/?user=u", "jdbc:mysql://db/d",
                          "jdbc:mysql://db:x/d?user=u"}) {
    EXPECT_FALSE(mysql::Login::parse(url)) << url;
  }
}

TEST(Login, TlsOptionsMeanWhatTheyDoInJava) {
  using enum mysql::Tls::Mode;
  for (const auto& [options, mode] : std::vector<std::pair<std::string, mysql::Tls::Mode>>{
           {"", preferred},
           {"useSSL=true&verifyServerCertificate=false", preferred},
           {"useSSL=false&verifyServerCertificate=false", disabled},
           {"requireSSL=YES", required},
           {"useSSL=true&verifyServerCertificate=true", verified},
           {"sslMode=DISABLED&requireSSL=true", disabled},
           {"useSSL=false& SSLMODE=Required", required},
           {"sslMode=verify-full", verified},
           {"serverSslCert=ca.pem", verified}}) {
    const auto login = mysql::Login::parse("jdbc:mysql://db/d?user=u&" + options);
    EXPECT_EQ(login.value().tls.mode, mode) << options;
  }
  EXPECT_EQ(mysql::Login::parse("jdbc:mariadb://db/d?user=u&useSsl=true")->tls.mode, verified);
}

TEST(Login, ATlsOptionThatCannotBeObeyedIsAMistake) {
  for (const auto& [options, cause] : std::vector<std::pair<std::string, std::string>>{
           {"sslMode=REQUIRE", "for sslMode"},
           {"requireSSL=1", "for requireSSL"},
           {"useSSL=false&requireSSL=true", "also asks for TLS"},
           {"sslMode=REQUIRED&serverSslCert=ca.pem", "would not check"},
           {"sslMode=VERIFY_CA&trustCertificateKeyStoreUrl=file:a.jks", "keytool"}}) {
    std::string mistake;
    EXPECT_FALSE(mysql::Login::parse("jdbc:mysql://db/d?user=u&" + options, &mistake));
    EXPECT_NE(mistake.find(cause), std::string::npos) << options;
  }
}

}  // namespace
}  // namespace crosstalk
