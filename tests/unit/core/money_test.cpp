#include "core/money.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <limits>

namespace crosstalk {
namespace {

TEST(Money, APricePerThousandIsReadAsTheCostOfOneImpression) {
  EXPECT_EQ(Money::parse_cpm("1.75"), Money::parse("0.00175"));
  EXPECT_EQ(Money::parse_cpm("0.000001"), Money::from_nanos(1));
  EXPECT_EQ(Money::from_nanos(1'750'000).cpm_text(), "1.75");
}

TEST(Money, EverySpellingOfANumberIsTheSameAmount) {
  for (const char* text : {"2.5", "2.50", "+2.5", "02.5", "25e-1", "0.25E1", ".25e+1"}) {
    EXPECT_EQ(Money::parse(text), Money::from_nanos(2'500'000'000)) << text;
  }
}

TEST(Money, DigitsPastTheNinthAreRoundedToTheNearestNano) {
  EXPECT_EQ(Money::parse("0.0000000014999"), Money::from_nanos(1));
  EXPECT_EQ(Money::parse("0.0000000015"), Money::from_nanos(2));
  EXPECT_EQ(Money::parse("5e-10"), Money::from_nanos(1));
  EXPECT_EQ(Money::parse("9e-11"), Money{});
}

TEST(Money, OtherTextIsNoAmount) {
  for (const char* text : {"", ".", "-", "NaN", "Infinity", "${AUCTION_PRICE}", "1,5", "1.5x", "1e",
                           "1e999999", "0x10", "1.2.3", "9223372037"}) {
    EXPECT_EQ(Money::parse(text), std::nullopt) << text;
  }
}

TEST(Money, ASumOutOfRangeThrowsInsteadOfWrapping) {
  const Money most = Money::from_nanos(std::numeric_limits<std::int64_t>::max());
  EXPECT_THROW(most + Money::from_nanos(1), std::overflow_error);
}

TEST(Money, TextReadsBackExactly) {
  EXPECT_TRUE(rc::check([](std::int64_t nanos) {
    RC_PRE(nanos != std::numeric_limits<std::int64_t>::min());
    const Money amount = Money::from_nanos(nanos);
    RC_ASSERT(Money::parse(amount.text()) == amount);
    RC_ASSERT(Money::parse_cpm(amount.cpm_text()) == amount);
  }));
}

}  // namespace
}  // namespace crosstalk
