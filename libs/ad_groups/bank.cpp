#include "ad_groups/bank.hpp"

#include <algorithm>

namespace crosstalk::ad_groups {
namespace {

// Longer than a consumer's group takes to replace a member.
constexpr Duration count_age_max = 15s;

}  // namespace

Bank::Bank(Rules rules, Records stored, Now now)
    : rules_{std::move(rules)},
      periods_{budget::Periods::at(now.wall, rules_.zone)},
      current_at_{now.steady},
      bookmarks_{std::move(stored.bookmarks)} {
  for (Group& group : stored.groups) {
    for (const auto& [gate, holding] : group.holdings) sessions_[gate].heard_at = now.steady;
    const GroupId id = group.terms.group;
    names_[group.terms.name] = id;
    groups_[id] = std::move(group);
  }
  for (const auto& [key, tally] : stored.lines) {
    const auto found = groups_.find(group_in(key.campaign));
    if (found == groups_.end()) continue;
    found->second.account.add(budget::Span::day, periods_.day_of(key.hour), tally.spend, periods_);
  }
}

const Group* Bank::find(GroupId id) const {
  const auto found = groups_.find(id);
  return found == groups_.end() ? nullptr : &found->second;
}

std::optional<GroupId> Bank::named(const std::string& name) const {
  const auto found = names_.find(name);
  return found == names_.end() ? std::nullopt : std::optional{found->second};
}

Bookmarks& Bank::move_bookmarks() {
  bookmarks_moved_ = true;
  return bookmarks_;
}

void Bank::put(Terms terms) {
  const auto [entry, is_new] = groups_.try_emplace(terms.group);
  Group& group = entry->second;
  terms.number = is_new ? std::ssize(groups_) : group.terms.number;
  const double earlier_rate = group.set_rate(rules_);
  names_.erase(group.terms.name);
  names_[terms.name] = terms.group;
  group.terms = std::move(terms);
  if (group.set_rate(rules_) != earlier_rate) group.in_flight.forget_rate();
  changed_.insert(entry->first);
  share(group);
}

bool Bank::charge(GroupId id, std::int64_t impressions, WallTime hour, WallTime now) {
  const auto found = groups_.find(id);
  if (found == groups_.end()) return false;
  Group& group = found->second;
  // Past any budget, the sum stops short of overflowing.
  const Money cost = std::min(cost_of(static_cast<double>(impressions), group.terms.price),
                              amount_max + amount_max - group.actual(periods_));
  group.account.add(budget::Span::day, periods_.day_of(hour), cost, periods_);
  group.in_flight.charge(cost, impressions, group.set_rate(rules_), now);
  charges_[{.campaign = std::to_string(id), .hour = hour}] += {.spend = cost, .wins = impressions};
  changed_.insert(id);
  share(group);
  return true;
}

bool Bank::reserve(GroupId id, Money amount, WallTime time) {
  const auto found = groups_.find(id);
  if (found == groups_.end()) return false;
  found->second.in_flight.reserve(amount, 0, time, rules_.expiry);
  changed_.insert(id);
  share(found->second);
  return true;
}

void Bank::advance(Now now, std::optional<SteadyTime> counted_at) {
  bool concerns_all = false;
  if (now.wall < periods_.hour || now.wall >= periods_.hour_end) {
    periods_ = budget::Periods::at(now.wall, rules_.zone);
    concerns_all = true;
  }
  std::vector<std::string> gone;
  for (auto& [gate, session] : sessions_) {
    const SteadyTime lease_end = session.heard_at + lease;
    if (now.steady > lease_end) concerns_all |= std::exchange(session.is_alive, false);
    // Whatever it used without telling is charged or expired by now.
    if (counted_at > lease_end + rules_.expiry) gone.push_back(gate);
  }
  for (const std::string& gate : gone) write_off(gate, now.wall);
  if (concerns_all) share_all();

  if (!counted_at) return;
  current_at_ = std::max(current_at_, *counted_at);
  const WallTime counted_until = now.wall - (now.steady - *counted_at);
  for (auto& [id, group] : groups_) {
    if (group.in_flight.cohorts.empty()) continue;
    if (!group.in_flight.expire(counted_until, group.set_rate(rules_))) continue;
    changed_.insert(id);
    share(group);
  }
}

bool Bank::is_current(SteadyTime now) const { return now < current_at_ + count_age_max; }

Records Bank::take_changes() {
  Records changes{.bookmarks = bookmarks_, .lines = std::exchange(charges_, {})};
  for (const GroupId id : std::exchange(changed_, {})) {
    Group& group = groups_.at(id);
    for (auto& [gate, holding] : group.holdings) {
      holding.storing = holding.ceiling;
      holding.durable = std::min(holding.durable, holding.ceiling);
    }
    changes.groups.push_back(group);
  }
  bookmarks_moved_ = is_urgent_ = false;
  return changes;
}

void Bank::note_stored(const Records& changes) {
  for (const Group& stored : changes.groups) {
    Group& group = groups_.at(stored.terms.group);
    for (auto& [gate, holding] : group.holdings) holding.durable = holding.storing;
    share(group);
  }
}

}  // namespace crosstalk::ad_groups
