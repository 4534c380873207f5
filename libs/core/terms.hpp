#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/money.hpp"
#include "core/time.hpp"

// What a user has allowed a campaign to spend: read by libs/campaign, judged by libs/budget.
namespace crosstalk {

// Ids are counted per table, so a banner and a video can have the same one.
enum class CreativeKind { banner, video };

constexpr std::string_view name_of(CreativeKind kind) {
  return kind == CreativeKind::banner ? "banner" : "video";
}

// An empty limit is no limit. A limit is reached when spend is at or above it.
struct Limits {
  std::optional<Money> total;
  std::optional<Money> daily;
  std::optional<Money> hourly;

  bool operator==(const Limits&) const = default;
};

// How a budget is spread over its period.
enum class Pacing {
  fast,     // As fast as possible.
  even,     // The same in each hour.
  traffic,  // In proportion to the traffic seen at each hour of the day.
};

constexpr std::array<std::string_view, 3> pacing_names{"fast", "even", "traffic"};
constexpr std::string_view name_of(Pacing pacing) {
  return pacing_names.at(static_cast<std::size_t>(pacing));
}

using HoursOfTheWeek = std::bitset<168>;  // From Sunday 00:00 UTC.

// When a campaign's dates and day parts let it run.
struct Schedule {
  WallTime start = WallTime::min();
  WallTime end = WallTime::max();
  std::optional<HoursOfTheWeek> hours;  // Empty: all.

  bool includes_hour_of(WallTime time) const {
    using namespace std::chrono;
    const auto day = floor<days>(time);
    const std::size_t days_since_sunday = weekday{day}.c_encoding();
    return !hours || hours->test((days_since_sunday * 24) + ((time - day) / 1h));
  }
  bool operator==(const Schedule&) const = default;
};

struct CreativeTerms {
  std::string id;
  CreativeKind kind = CreativeKind::banner;
  Money highest_price;  // Per impression, of its own price and its deals'.
  Limits limits;
  bool has_deals = false;  // Then a price of zero does not stop it.

  bool operator==(const CreativeTerms&) const = default;
};

struct CampaignTerms {
  std::string id;
  Limits limits;
  std::vector<CreativeTerms> creatives;
  Pacing pacing = Pacing::fast;
  Schedule schedule;
  bool is_shared = false;  // Other regions spend from the same limits.

  bool operator==(const CampaignTerms&) const = default;
};

}  // namespace crosstalk
