// The bank's dealings with gates.

#include <algorithm>

#include "ad_groups/bank.hpp"
#include "ad_groups/shares.hpp"

namespace crosstalk::ad_groups {
namespace {

bool is_settled(const Holding& holding, Money reserve) {
  return holding.told == holding.offer() && holding.told_reserve == reserve &&
         holding.ceiling <= std::max(holding.limit, holding.used);
}

}  // namespace

std::optional<Reply> Bank::serve(const Report& report, Now now) {
  const auto known = sessions_.find(report.gate);
  const std::int64_t last = known == sessions_.end() ? 0 : known->second.number;
  if (report.number <= last) return std::nullopt;
  if (!report.whole && (last == 0 || report.number != last + 1 || !known->second.is_alive)) {
    return Reply{Reply::Kind::lost, report.number};
  }

  Session& session = sessions_[report.gate];
  session.heard_at = now.steady;
  session.number = report.number;
  session.is_alive = true;
  session.is_nudged = false;
  take_usage(report, now.wall);
  if (report.leaving) {
    forget(report.gate);
    return Reply{Reply::Kind::grants, report.number};
  }

  if (report.whole) {
    share_all();
    for (const auto& [id, group] : groups_) session.unsettled.insert(id);
  } else {
    confirm(report.gate, session);
    for (const Usage& usage : report.usage) {
      if (const auto found = groups_.find(usage.group); found != groups_.end())
        share(found->second);
    }
  }
  return Reply{Reply::Kind::grants, report.number, is_current(now.steady),
               tell(report.gate, session)};
}

void Bank::take_usage(const Report& report, WallTime now) {
  for (const Usage& usage : report.usage) {
    const auto found = groups_.find(usage.group);
    if (found == groups_.end()) continue;
    Group& group = found->second;
    if (usage.refused) group.last_refused_by = report.gate;
    // A gate that was forgotten starts from what it had used then, all of which has expired.
    const auto [entry, is_new] = group.holdings.try_emplace(
        report.gate, Holding::at(usage.used, usage.insertions, usage.used));
    Holding& holding = entry->second;
    if (is_new) changed_.insert(usage.group);
    if (usage.used <= holding.used) continue;
    group.in_flight.reserve(usage.used - holding.used, usage.insertions - holding.insertions, now,
                            rules_.expiry);
    holding.used = usage.used;
    holding.insertions = usage.insertions;
    holding.ceiling = std::max(holding.ceiling, usage.used);
    changed_.insert(usage.group);
  }
}

// The gate keeps to what it was last told, so the rest of each ceiling is free.
void Bank::confirm(const std::string& gate, const Session& session) {
  for (const GroupId id : GroupIds{session.unsettled}) {
    Group& group = groups_.at(id);
    Holding& holding = group.holdings.at(gate);
    const Money kept = std::max({holding.limit, holding.told, holding.used});
    if (kept >= holding.ceiling) continue;
    holding.ceiling = kept;
    changed_.insert(id);
    share(group);
  }
}

std::vector<Grant> Bank::tell(const std::string& gate, Session& session) {
  std::vector<Grant> grants;
  absl::erase_if(session.unsettled, [&](GroupId id) {
    Group& group = groups_.at(id);
    Holding& holding = group.holdings.at(gate);
    holding.told = holding.offer();
    holding.told_reserve = group.reserve(rules_);
    grants.push_back({id, holding.told, holding.told_reserve});
    return is_settled(holding, holding.told_reserve);
  });
  return grants;
}

std::vector<std::string> Bank::take_nudges() {
  std::vector<std::string> gates;
  for (auto& [gate, session] : sessions_) {
    if (!session.is_alive || session.unsettled.empty()) continue;
    if (!std::exchange(session.is_nudged, true)) gates.push_back(gate);
  }
  return gates;
}

// The impressions of what it never reported have paid off others' reservations, which may still be
// on their way. So those are reserved again, up to all that it held.
void Bank::write_off(const std::string& gate, WallTime now) {
  for (auto& [id, group] : groups_) {
    const auto holding = group.holdings.find(gate);
    if (holding == group.holdings.end()) continue;
    InFlight& in_flight = group.in_flight;
    const Money paid_off =
        cost_of(in_flight.open_insertions(), group.reserve(rules_)) - in_flight.reserved();
    const Money in_doubt = std::min(paid_off, holding->second.unused());
    if (in_doubt > Money{}) in_flight.reserve(in_doubt, 0, now, rules_.expiry);
  }
  forget(gate);
}

void Bank::forget(const std::string& gate) {
  sessions_.erase(gate);
  for (auto& [id, group] : groups_) {
    if (group.holdings.erase(gate) > 0) changed_.insert(id);
  }
  share_all();
}

void Bank::share(Group& group) {
  Money pool = group.headroom(rules_, periods_);
  std::vector<Holding*> alive;
  for (const auto& [gate, session] : sessions_) {
    const auto [entry, is_new] = group.holdings.try_emplace(gate);
    if (is_new) changed_.insert(group.terms.group);
    if (session.is_alive) {
      alive.insert(gate == group.last_refused_by ? alive.begin() : alive.end(), &entry->second);
    } else {
      pool = pool - entry->second.unused();
    }
  }
  const Money reserve = group.reserve(rules_);
  if (share_out(pool, reserve, alive)) {
    changed_.insert(group.terms.group);
    is_urgent_ = true;
  }
  for (auto& [gate, session] : sessions_) {
    if (!is_settled(group.holdings.at(gate), reserve)) session.unsettled.insert(group.terms.group);
  }
}

void Bank::share_all() {
  for (auto& [id, group] : groups_) share(group);
}

}  // namespace crosstalk::ad_groups
