#include "budget/permits.hpp"

#include <algorithm>
#include <utility>

namespace crosstalk::budget {

void Permits::grant(Permit permit) {
  granted_.push_back(permit.campaign);
  held_[granted_.back()].permit = std::move(permit);
}

void Permits::renew(SteadyTime judged_at, SteadyTime complete_at) {
  complete_at_ = judged_at_ ? std::max(complete_at_, complete_at) : complete_at;
  judged_at_ = std::max(judged_at_.value_or(judged_at), judged_at);
}

std::vector<std::string> Permits::review(SteadyTime now) {
  Duration used = Duration::max();
  if (judged_at_ && now < *judged_at_ + silence_max) {
    used = std::min<Duration>(std::chrono::floor<std::chrono::seconds>(now - complete_at_),
                              runway_max);
    if (used < runway_min) used = {};
  }

  std::vector<std::string> changed;
  const auto update = [&](Held& held) {
    Standing standing = held.permit.standing;
    if (standing.campaign.reason == Reason::run && used >= held.permit.runway) {
      standing.campaign = {Reason::spend_unknown};
    }
    if (standing == held.standing) return;
    held.standing = std::move(standing);
    changed.push_back(held.permit.campaign);
  };
  const std::vector<std::string> granted = std::exchange(granted_, {});
  if (std::exchange(runway_used_, used) != used) {
    for (auto& [campaign, held] : held_) update(held);
  } else {
    for (const std::string& campaign : granted) {
      if (const auto found = held_.find(campaign); found != held_.end()) update(found->second);
    }
  }
  return changed;
}

std::optional<SteadyTime> Permits::next_review() const {
  if (controller_is_silent()) return std::nullopt;
  const SteadyTime silent_at = *judged_at_ + silence_max;
  if (runway_used_ >= runway_max) return silent_at;
  return std::min(silent_at, complete_at_ + std::max<Duration>(runway_min, runway_used_ + 1s));
}

const Standing& Permits::standing(const std::string& campaign) const {
  static const Standing unknown;
  const auto found = held_.find(campaign);
  return found == held_.end() ? unknown : found->second.standing;
}

}  // namespace crosstalk::budget
