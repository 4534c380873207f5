#include "store/shield.hpp"

#include <algorithm>

namespace crosstalk::store {
namespace {

using protocol::Action;

// Bidders read it as a Java type that JSON cannot produce, so any value breaks them.
constexpr std::string_view blacklist_key = "master-blacklist";
constexpr std::string_view frequency_cap_prefix = "capped_";
constexpr std::size_t bidders_max = 10'000;

Verdict allow_if(bool allowed) { return allowed ? Verdict::relayed : Verdict::protected_key; }

bool is_written_by(const Record& stored, std::string_view origin) {
  protocol::OperationReader reader;
  const auto operation = reader.read(stored.body);
  return operation && operation->origin == origin;
}

}  // namespace

Verdict Shield::judge(const Write& write, const Now& now) const {
  const auto& [origin, action, key, expire] = write.operation;
  if (key == blacklist_key) return allow_if(action == Action::del);
  // A bidder that finds anything but a list here stops reporting its status for good.
  if (key == protocol::pool_key) return allow_if(action == Action::set && write.is_list_of_names);
  if (is_managers_key(key)) return judge_managers_key(write, now.steady);

  const Kind stored = write.stored ? write.stored->kind : Kind::removal;
  // Otherwise an outsider could hide a bidder from the manager that has to pause it.
  if (stored == Kind::presence) {
    return allow_if(action == Action::set || (action == Action::hmset && write.is_status_map));
  }
  // Adding to what is not a counter ends the store listener of every bidder that holds it.
  if (action == Action::incr) {
    const bool safe = expire || !write.stored || stored == Kind::counter;
    return safe ? Verdict::relayed : Verdict::not_a_counter;
  }
  if (key.starts_with(frequency_cap_prefix)) {
    return allow_if(action == Action::del && !bidders_last_heard_.contains(origin));
  }
  return Verdict::relayed;
}

Verdict Shield::judge_managers_key(const Write& write, SteadyTime now) const {
  const auto& [origin, action, key, expire] = write.operation;
  if (action != Action::set && action != Action::del) return Verdict::protected_key;
  const Lease::State state = lease_.state(now);
  if (state == Lease::State::never_held && !origin.starts_with(protocol::holder_prefix)) {
    // The Java manager does not name itself, so it is whoever does not act like a bidder.
    if (bidders_last_heard_.contains(origin)) return Verdict::protected_key;
    return allow_if(action == Action::set || !write.stored || is_written_by(*write.stored, origin));
  }
  if (origin.empty() || origin != lease_.holder()) return Verdict::protected_key;
  // The deadman key's return would restart bidders. Its removal may arrive just after a release.
  return state == Lease::State::held || action == Action::del ? Verdict::relayed
                                                              : Verdict::lease_lapsed;
}

Verdict Shield::judge(const CheckedCommand& command, SteadyTime now) const {
  const Lease::State state = lease_.state(now);
  if (state == Lease::State::never_held && !command.id.starts_with(protocol::holder_prefix))
    return Verdict::relayed;
  if (state == Lease::State::lapsed && command.may_start_bidding) return Verdict::lease_lapsed;
  const bool from_holder =
      !lease_.holder().empty() && command.id.starts_with(lease_.holder() + ':');
  return from_holder ? Verdict::relayed : Verdict::not_lease_holder;
}

bool Shield::is_managers_key(std::string_view key) const {
  return key == protocol::campaigns_key ||
         (!key.empty() && (key == deadman_key_ || key == lease_.deadman_key()));
}

void Shield::note_bidder(std::string_view origin, SteadyTime now) {
  bidders_last_heard_[std::string{origin}] = now;
  if (bidders_last_heard_.size() > bidders_max) {
    bidders_last_heard_.erase(
        std::ranges::min_element(bidders_last_heard_, {}, [](auto& each) { return each.second; }));
  }
}

}  // namespace crosstalk::store
