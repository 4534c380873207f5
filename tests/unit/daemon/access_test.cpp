#include <gtest/gtest.h>

#include "http/router.hpp"

namespace crosstalk::http {
namespace {

int status_of(const Access& access, Clearance needs, Request request) {
  Router router{access};
  router.add("", {.needs = needs,
                  .handler = [](const Request&, const Respond& respond) { respond({}); },
                  .password_in = [](std::string_view body) { return std::string{body}; }});
  if (request.host.empty()) request.host = "localhost:8100";
  int status = 0;
  router.handle(request, [&](const Response& response) { status = response.status; });
  return status;
}

const Access locked{.password = "secret",
                    .read_token = "peek",
                    .trusted_networks = {*Network::parse("10.1.0.0/16")}};

TEST(Access, ThePasswordIsTakenAsBearerAsBasicOrInTheBody) {
  EXPECT_EQ(status_of(locked, Clearance::full, {.authorization = "bearer secret"}), 200);
  EXPECT_EQ(status_of(locked, Clearance::full, {.authorization = "Basic YmVuOnNlY3JldA=="}), 200);
  EXPECT_EQ(status_of(locked, Clearance::full, {.body = "secret"}), 200);
  for (const char* wrong : {"", "secre", "secretsecret", "Secret"}) {
    EXPECT_EQ(status_of(locked, Clearance::full, {.body = wrong, .peer = "127.0.0.1"}), 401);
  }
  EXPECT_EQ(status_of(locked, Clearance::none, {}), 200);
}

TEST(Access, TheReadTokenOpensNothingElse) {
  EXPECT_EQ(status_of(locked, Clearance::read, {.authorization = "Bearer peek"}), 200);
  EXPECT_EQ(status_of(locked, Clearance::full, {.body = "peek", .authorization = "Bearer peek"}),
            401);
}

TEST(Access, TrustedNetworksNeedNoPassword) {
  EXPECT_EQ(status_of(locked, Clearance::full, {.peer = "10.1.255.3"}), 200);
  EXPECT_EQ(status_of(locked, Clearance::full, {.peer = "::ffff:10.1.0.3"}), 200);
  EXPECT_EQ(status_of(locked, Clearance::full, {.peer = "10.2.0.3"}), 401);
  EXPECT_EQ(status_of(locked, Clearance::full, {.peer = ""}), 401);
}

TEST(Access, OtherSitesPagesAreRefusedEvenUnderANameThatPointsHere) {
  EXPECT_EQ(status_of({}, Clearance::full, {.origin = "https://evil.example"}), 403);
  EXPECT_EQ(status_of(locked, Clearance::full, {.body = "secret", .origin = "null"}), 403);
  EXPECT_EQ(
      status_of({}, Clearance::full, {.host = "evil.example", .origin = "http://evil.example"}),
      403);
  EXPECT_EQ(status_of({}, Clearance::read, {.host = "evil.example", .user_agent = "Mozilla/5.0"}),
            403);

  EXPECT_EQ(status_of({}, Clearance::full, {.origin = "http://localhost:8100"}), 200);
  EXPECT_EQ(status_of({}, Clearance::full, {.host = "crosstalk:8100", .user_agent = "Ruby"}), 200);
}

}  // namespace
}  // namespace crosstalk::http
