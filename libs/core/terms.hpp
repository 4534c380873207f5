#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/money.hpp"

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

struct CreativeTerms {
  std::string id;
  CreativeKind kind = CreativeKind::banner;
  Money highest_price;  // Per impression, of its own price and its deals'.
  Limits limits;

  bool operator==(const CreativeTerms&) const = default;
};

struct CampaignTerms {
  std::string id;
  Limits limits;
  std::vector<CreativeTerms> creatives;

  bool operator==(const CampaignTerms&) const = default;
};

}  // namespace crosstalk
