#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "campaign/campaign.hpp"

namespace crosstalk::campaign {

inline constexpr std::string_view pacing_choices = "fast, even or traffic";

// In any letter case.
std::optional<Pacing> parse_pacing(std::string_view name);

// The limit that its pacing spreads. Null if it has no pacing, or nothing to pace.
std::optional<Money> Limits::* paced_limit(const Campaign& campaign);

// Sentences on what its pacing spreads, and what it leaves alone.
std::string describe_pacing(const Campaign& campaign);

}  // namespace crosstalk::campaign
