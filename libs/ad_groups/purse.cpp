#include "ad_groups/purse.hpp"

#include <utility>

namespace crosstalk::ad_groups {

Purse::Answer Purse::admit(GroupId group, SteadyTime now, Money& reserved) {
  const auto found = pockets_.find(group);
  if (found == pockets_.end()) return Answer::unknown;
  Pocket& pocket = found->second;
  if (!has_lease(now)) return Answer::refused;
  if (!std::exchange(pocket.is_listed, true)) listed_.push_back(group);
  if (pocket.used + pocket.reserve > pocket.ceiling) {
    pocket.refused = true;
    return Answer::refused;
  }
  reserved = pocket.reserve;
  pocket.used += reserved;
  ++pocket.insertions;
  return Answer::admitted;
}

Report Purse::report(SteadyTime now) {
  Report report{name_, ++number_, !std::exchange(is_in_step_, false), is_leaving_};
  if (report.whole) {
    listed_.clear();
    for (const auto& [group, pocket] : pockets_) listed_.push_back(group);
  }
  for (const GroupId group : std::exchange(listed_, {})) {
    Pocket& pocket = pockets_.at(group);
    report.usage.push_back({group, pocket.used, pocket.insertions, pocket.refused});
    pocket.refused = pocket.is_listed = false;
    is_worn_ |= pocket.used.nanos() > 4 * amount_max.nanos();
  }
  sent_at_ = now;
  sent_whole_ = report.whole;
  awaits_reply_ = true;
  is_called_ = false;
  return report;
}

void Purse::receive(const Reply& reply) {
  if (reply.kind == Reply::Kind::nudge) is_called_ = true;
  if (!awaits_reply_ || reply.number != number_) return;
  awaits_reply_ = false;
  if (reply.kind == Reply::Kind::lost) {
    is_called_ = true;
    return;
  }
  if (is_leaving_) {
    has_left_ = true;
    return;
  }

  // The reply to a whole report names every group.
  const auto earlier = sent_whole_ ? std::exchange(pockets_, {}) : decltype(pockets_){};
  for (const Grant& grant : reply.grants) {
    Pocket& pocket = pockets_[grant.group];
    if (const auto found = earlier.find(grant.group); found != earlier.end())
      pocket = found->second;
    pocket.ceiling = grant.ceiling;
    pocket.reserve = grant.reserve;
  }
  if (sent_whole_) std::erase_if(listed_, [&](GroupId group) { return !pockets_.contains(group); });
  if (reply.renews_lease) lease_end_ = sent_at_ + lease;
  is_in_step_ = is_informed_ = true;
}

void Purse::leave() {
  if (std::exchange(is_leaving_, true)) return;
  lease_end_ = {};
  awaits_reply_ = is_in_step_ = false;
  is_called_ = true;
}

}  // namespace crosstalk::ad_groups
