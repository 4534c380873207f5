#include "core/utc.hpp"

#include <gtest/gtest.h>

namespace crosstalk::utc {
namespace {

TEST(Utc, ATimeWithAnyOffsetIsWrittenInUtc) {
  const WallTime time = parse("2026-03-01T00:30:00.25+01:00").value_or(WallTime{});
  EXPECT_EQ(text(time, iso_milliseconds), "2026-02-28T23:30:00.250Z");
  EXPECT_EQ(text(time, iso_seconds), "2026-02-28T23:30:00Z");
  EXPECT_EQ(text(month_start(time), sql_seconds), "2026-02-01 00:00:00");
}

TEST(Utc, WhatNamesNoMomentIsNoTime) {
  for (const char* words : {"", "2026-03-01T14:00:00", "infinite-past", "infinite-future"}) {
    EXPECT_FALSE(parse(words)) << words;
  }
}

}  // namespace
}  // namespace crosstalk::utc
