#include "http/places.hpp"

#include <gtest/gtest.h>

#include <utility>

namespace crosstalk::http {
namespace {

using namespace std::chrono_literals;

const Places::Clock::time_point start;

struct Client final : Places::Holder {
  explicit Client(std::string from, std::optional<Places::Clock::time_point> awaited = start)
      : host{std::move(from)}, since{awaited} {}

  const std::string& address() const override { return host; }
  std::optional<Places::Clock::time_point> awaited_since() const override { return since; }
  void evict() override { evicted = true; }

  std::string host;
  std::optional<Places::Clock::time_point> since;
  bool evicted = false;
};

TEST(Places, TheLongestAwaitedGoesOnceItHasHadASecond) {
  Places places{3, Places::Crowding::evicted};
  Client served{"a", std::nullopt}, first{"a"}, second{"a", start + 1ms}, newcomer{"a"};
  for (Client* client : {&served, &first, &second}) ASSERT_TRUE(places.take(*client, start));
  EXPECT_FALSE(places.take(newcomer, start + 999ms));
  EXPECT_TRUE(places.take(newcomer, start + 2s));
  EXPECT_TRUE(first.evicted);
  EXPECT_FALSE(served.evicted || second.evicted);
}

TEST(Places, AnAddressThatCrowdsMakesRoomAtOnceButNeverForItself) {
  Places places{3, Places::Crowding::evicted};
  Client modest{"a"}, one{"b", start + 1ms}, two{"b", start + 2ms}, three{"b"}, newcomer{"c"};
  for (Client* client : {&modest, &one, &two}) ASSERT_TRUE(places.take(*client, start));
  EXPECT_TRUE(places.take(newcomer, start + 3ms));
  EXPECT_TRUE(one.evicted);
  EXPECT_FALSE(places.take(three, start + 4ms));
  EXPECT_FALSE(modest.evicted || two.evicted || newcomer.evicted);
}

}  // namespace
}  // namespace crosstalk::http
