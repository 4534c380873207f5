#pragma once

#include <string>
#include <vector>

#include "budget/verdict.hpp"
#include "campaign/campaign.hpp"

// Why a campaign or creative may not bid. What bidders are told and what the API answers both come
// from here.
namespace crosstalk::fleet {

// In rising order of force.
enum class Effect {
  none,
  pause,   // It stays loaded, at a price of zero.
  retire,  // As pause, but only an edit ends it, so it is not loaded anew.
  unload,
};

struct Obstacles {
  Effect effect = Effect::none;
  std::vector<std::string> reasons;  // Whole sentences.

  void add(Effect force, std::string reason);
  // "Runnable", or the reasons.
  std::string text() const;
};

// All that decides whether a campaign runs.
struct Situation {
  const campaign::Campaign& campaign;
  const budget::Standing& standing;
  bool deleted = false;
  WallTime now;
};

Obstacles obstacles_to(const Situation& situation);
// Those of the creative itself, whatever the state of its campaign.
Obstacles obstacles_to(const campaign::Creative& creative, const Situation& situation);

// Whether its budget holds it, or one of its creatives, for what may be only a moment.
bool is_between_bursts(const budget::Standing& standing);

// The next instant at which dates or day parts can change either answer.
WallTime next_change(const campaign::Campaign& campaign, WallTime now);

}  // namespace crosstalk::fleet
