#include "fleet/obstacles.hpp"

#include <absl/strings/str_join.h>
#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace crosstalk::fleet {
namespace {

using campaign::Campaign;
using campaign::Creative;

void add_budget(Obstacles& obstacles, std::string_view subject, const budget::Verdict& verdict) {
  const auto reached = [&](std::string_view period, std::string_view verb) {
    return fmt::format("{} {} cost: {} {}: {}.", subject, period, verdict.spent.text(), verb,
                       verdict.limit.text());
  };
  const auto committed = [&](std::string_view period) {
    return fmt::format(
        "{} {} budget is committed: {} of {} is billed, and the rest is held for bids in flight. "
        "It resumes if their notices leave room.",
        subject, period, verdict.spent.text(), verdict.limit.text());
  };
  switch (verdict.reason) {
    case budget::Reason::run:
      return;
    case budget::Reason::total_budget_spent:
      return obstacles.add(Effect::retire, reached("total", "exceeds"));
    case budget::Reason::daily_budget_spent:
      return obstacles.add(Effect::pause, reached("daily", "exceeded"));
    case budget::Reason::hourly_budget_spent:
      return obstacles.add(Effect::pause, reached("hourly", "exceeded"));
    case budget::Reason::spend_unknown:
      return obstacles.add(Effect::pause,
                           "Spend is unknown: budget-controller has given no permission, or the "
                           "count of wins is too far behind.");
    case budget::Reason::total_budget_committed:
      return obstacles.add(Effect::pause, committed("total"));
    case budget::Reason::daily_budget_committed:
      return obstacles.add(Effect::pause, committed("daily"));
    case budget::Reason::hourly_budget_committed:
      return obstacles.add(Effect::pause, committed("hourly"));
    case budget::Reason::platform_cap_committed:
      return obstacles.add(Effect::pause,
                           fmt::format("The platform's daily cap has no room: {} of {} is billed, "
                                       "and any rest is held for bids in flight.",
                                       verdict.spent.text(), verdict.limit.text()));
    case budget::Reason::awaiting_slice:
      return obstacles.add(Effect::pause,
                           fmt::format("{} budget is shared between regions, and this one has used "
                                       "its share. It resumes if it can reserve more.",
                                       subject));
    case budget::Reason::ahead_of_plan:
      return obstacles.add(
          Effect::pause,
          fmt::format("{} is ahead of its pacing plan, and resumes when the plan catches up.",
                      subject));
  }
}

// Whether it may bid in itself. The bidder sets one price for all creatives with an id.
Obstacles own_obstacles(const Creative& creative, const Situation& situation) {
  Obstacles obstacles;
  if (!creative.active) obstacles.add(Effect::unload, "Creative is not active.");
  if (!creative.flight.contains(situation.now)) {
    const bool shares_id =
        std::ranges::count(situation.campaign.creatives, creative.id, &Creative::id) > 1;
    obstacles.add(shares_id ? Effect::unload : Effect::pause, "Creative is outside its dates.");
  }
  for (const budget::CreativeVerdict& stopped : situation.standing.stopped_creatives) {
    if (stopped.id == creative.id && stopped.kind == creative.kind) {
      add_budget(obstacles, "Creative", stopped.verdict);
    }
  }
  return obstacles;
}

}  // namespace

void Obstacles::add(Effect force, std::string reason) {
  effect = std::max(effect, force);
  reasons.push_back(std::move(reason));
}

std::string Obstacles::text() const {
  return reasons.empty() ? "Runnable" : absl::StrJoin(reasons, " ");
}

Obstacles obstacles_to(const Creative& creative, const Situation& situation) {
  Obstacles obstacles = own_obstacles(creative, situation);
  if (obstacles.effect != Effect::none) return obstacles;
  // It takes the other's price of zero, but its deals need no reload at each burst.
  if (creative.has_deals && is_between_bursts(situation.standing)) return obstacles;
  for (const Creative& other : situation.campaign.creatives) {
    // One with deals is taken out instead of paused, so it holds back no other.
    if (other.id != creative.id || other.kind == creative.kind || other.has_deals) continue;
    const Effect effect = own_obstacles(other, situation).effect;
    if (effect == Effect::pause || effect == Effect::retire) {
      obstacles.add(Effect::pause, "Creative shares its id with a paused one.");
    }
  }
  return obstacles;
}

Obstacles obstacles_to(const Situation& situation) {
  const Campaign& campaign = situation.campaign;
  Obstacles obstacles;
  if (!campaign.runnable || situation.deleted)
    obstacles.add(Effect::unload, "Marked not runnable.");
  if (situation.deleted)
    obstacles.add(Effect::unload, "Delete# took it out; Update# brings it back.");
  if (!campaign.flight().contains(situation.now))
    obstacles.add(Effect::unload, "Bid window closed, expiry.");
  if (situation.now < campaign.schedule.start) {
    obstacles.add(Effect::unload,
                  absl::FormatTime("It opens at %F %T UTC.",
                                   absl::FromUnixMillis(epoch_ms(campaign.schedule.start)),
                                   absl::UTCTimeZone()));
  }
  if (!campaign.has_target) obstacles.add(Effect::unload, "No targeting.");
  for (const std::string& problem : campaign.problems) obstacles.add(Effect::unload, problem);
  if (campaign.creatives.empty() && campaign.problems.empty()) {
    obstacles.add(Effect::unload, "No creatives attached.");
  }
  if (!campaign.schedule.includes_hour_of(situation.now))
    obstacles.add(Effect::pause, "Daypart is not active");
  add_budget(obstacles, "Campaign", situation.standing.campaign);
  if (obstacles.effect != Effect::none) return obstacles;

  for (const Creative& creative : campaign.creatives) {
    const Obstacles own = obstacles_to(creative, situation);
    if (own.effect == Effect::none) return {};
    if (obstacles.reasons.empty()) obstacles.add(Effect::pause, "No creative may bid.");
    obstacles.add(
        Effect::pause,
        fmt::format("{} {}: {}", creative.kind == CreativeKind::banner ? "Banner" : "Video",
                    creative.id, own.text()));
  }
  return obstacles;
}

bool is_between_bursts(const budget::Standing& standing) {
  const auto is_brief = [](const budget::Verdict& verdict) {
    using enum budget::Reason;
    constexpr std::array lasting{run, total_budget_spent, daily_budget_spent, hourly_budget_spent,
                                 spend_unknown};
    return std::ranges::count(lasting, verdict.reason) == 0;
  };
  return is_brief(standing.campaign) || std::ranges::any_of(standing.stopped_creatives, is_brief,
                                                            &budget::CreativeVerdict::verdict);
}

WallTime next_change(const Campaign& campaign, WallTime now) {
  WallTime next = WallTime::max();
  const auto consider = [&](const campaign::Flight& flight) {
    if (flight.start > now) next = std::min(next, flight.start);
    if (flight.end >= now && flight.end < next) next = flight.end + 1ms;
  };
  consider(campaign.flight());
  for (const Creative& creative : campaign.creatives) consider(creative.flight);
  if (campaign.schedule.hours) {
    next = std::min<WallTime>(next, std::chrono::floor<std::chrono::hours>(now) + 1h);
  }
  return next;
}

}  // namespace crosstalk::fleet
