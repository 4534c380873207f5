#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "campaign/compile.hpp"
#include "core/text.hpp"

namespace crosstalk::campaign {

inline constexpr std::array<std::pair<std::string_view, Table Tables::*>, 9> table_names{{
    {"campaigns", &Tables::campaigns},
    {"targets", &Tables::targets},
    {"banners", &Tables::banners},
    {"banner_videos", &Tables::banner_videos},
    {"rtb_standards", &Tables::rtb_standards},
    {"campaigns_rtb_standards", &Tables::campaigns_rtb_standards},
    {"banners_rtb_standards", &Tables::banners_rtb_standards},
    {"banner_videos_rtb_standards", &Tables::banner_videos_rtb_standards},
    {"exchange_attributes", &Tables::exchange_attributes},
}};

// Such columns decide nothing, and some change with every win.
inline bool is_bookkeeping(std::string_view column) {
  constexpr std::array names{"bids",        "clicks", "cost",       "created_at", "daily_cost",
                             "hourly_cost", "pixels", "total_cost", "updated_at", "wins"};
  return std::ranges::any_of(names,
                             [column](auto name) { return equal_ignoring_case(column, name); });
}

}  // namespace crosstalk::campaign
