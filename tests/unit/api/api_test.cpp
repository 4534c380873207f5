#include <gtest/gtest.h>

#include "api/json.hpp"
#include "api/request.hpp"

namespace crosstalk::api {
namespace {

TEST(Request, QuotesOrderAndSpacingMakeNoDifference) {
  const Request request =
      Request::parse(R"( {"campaign" : 7, "async":"true", "price": 0.060,"type" : "X#"} )");
  EXPECT_EQ(request.text("type"), "X#");
  EXPECT_EQ(request.text("campaign"), "7");
  EXPECT_EQ(request.text("price"), "0.060");
  EXPECT_TRUE(request.flag("async"));
}

TEST(Request, ThePythonClientsSlipsAreUnderstood) {
  for (const char* body : {R"({"type":"GetSpendRate#","type":"banner"})",
                           R"({"type":"banner","type":"GetSpendRate#"})"}) {
    EXPECT_EQ(Request::parse(body).text("type"), "GetSpendRate#");
    EXPECT_EQ(Request::parse(body).text("adtype"), "banner");
  }
  EXPECT_EQ(Request::parse(R"({"biddder":"east"})").text("bidder"), "east");
}

TEST(Request, AnythingAmbiguousOrMalformedIsRefused) {
  for (const char* body :
       {"[]", "7", "{", R"({"a":1} x)", R"({"a":{}})", R"({"a":[1]})", R"({"a":1e999})",
        R"({"campaign":1,"campaign":2})", R"({"type":"A#","type":"B#"})"}) {
    EXPECT_THROW(Request::parse(body), BadRequest) << body;
  }
}

TEST(Json, MoneyKeepsDigitsThatADoubleWouldLose) {
  const Json reply{{"a\"", {amount(*Money::parse("123456789.123456789")), "x"}},
                   {"b", Json::array()}};
  EXPECT_EQ(dump(reply), R"({"a\"":[123456789.123456789,"x"],"b":[]})");
}

}  // namespace
}  // namespace crosstalk::api
