#include "budget/permits.hpp"

#include <algorithm>
#include <utility>

namespace crosstalk::budget {

void Permits::grant(Permit permit, SteadyTime judged_at) {
  granted_.push_back(permit.campaign);
  Held& held = held_[permit.campaign];
  held.ends_at = permit.lasts ? judged_at + *permit.lasts : SteadyTime::max();
  if (permit.lasts) ends_.emplace(held.ends_at, permit.campaign);
  held.permit = std::move(permit);
}

void Permits::renew(SteadyTime judged_at, SteadyTime complete_at, Duration patience) {
  complete_at_ = silent_at_ ? std::max(complete_at_, complete_at) : complete_at;
  silent_at_ = judged_at + std::min(patience, silence_max);
}

std::vector<std::string> Permits::review(SteadyTime now) {
  Duration used = Duration::max();
  if (silent_at_ && now < *silent_at_) {
    used = std::min<Duration>(std::chrono::floor<std::chrono::seconds>(now - complete_at_),
                              runway_max);
    if (used < runway_min) used = {};
  }

  std::vector<std::string> changed;
  const auto update = [&](Held& held) {
    Standing standing = held.permit.standing;
    if (standing.campaign.reason == Reason::run &&
        (used >= held.permit.runway || now >= held.ends_at)) {
      standing.campaign = {Reason::spend_unknown};
    }
    if (standing == held.standing) return;
    held.standing = std::move(standing);
    changed.push_back(held.permit.campaign);
  };
  std::vector<std::string> due = std::exchange(granted_, {});
  while (!ends_.empty() && ends_.begin()->first <= now) {
    due.push_back(std::move(ends_.extract(ends_.begin()).mapped()));
  }
  if (std::exchange(runway_used_, used) != used) {
    for (auto& [campaign, held] : held_) update(held);
  } else {
    for (const std::string& campaign : due) {
      if (const auto found = held_.find(campaign); found != held_.end()) update(found->second);
    }
  }
  return changed;
}

std::optional<SteadyTime> Permits::next_review() const {
  if (controller_is_silent()) return std::nullopt;
  SteadyTime next = *silent_at_;
  if (!ends_.empty()) next = std::min(next, ends_.begin()->first);
  if (runway_used_ >= runway_max) return next;
  return std::min(next, complete_at_ + std::max<Duration>(runway_min, runway_used_ + 1s));
}

const Standing& Permits::standing(const std::string& campaign) const {
  static const Standing unknown;
  const auto found = held_.find(campaign);
  return found == held_.end() ? unknown : found->second.standing;
}

}  // namespace crosstalk::budget
