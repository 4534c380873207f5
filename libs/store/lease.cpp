#include "store/lease.hpp"

#include <algorithm>
#include <utility>

#include "store/record.hpp"

namespace crosstalk::store {

Lease Lease::load(const std::string& name, std::string_view file, SteadyTime now) {
  Lease lease;
  lease.last_heard_ = now;
  lease.ends_ = now;
  read_records(name, file, [&](const Record& record) {
    lease.deadman_key_ = record.key;
    lease.holder_ = record.body;
  });
  if (!lease.holder_.empty()) lease.ends_ = lease.reserved_until_ = now + lease_grace;
  return lease;
}

std::string Lease::save(SteadyTime now) const {
  const std::string_view holder = state(now) == State::held ? holder_ : std::string_view{};
  return std::string{file_header} + encode(Record{Kind::lease, deadman_key_, holder});
}

protocol::LeaseAnswer Lease::answer(const protocol::LeaseRequest& request, SteadyTime now) {
  const bool is_reserved = now < reserved_until_;
  const bool by_holder = is_reserved && request.holder == holder_;
  if (request.release) {
    if (by_holder) reserved_until_ = now;
    if (by_holder && ends_) ends_ = std::min(*ends_, now);
    return {};
  }
  const bool vacant = !is_reserved || now - last_heard_ >= protocol::lease_takeover_silence;
  if (request.holder.empty() || !(by_holder || vacant)) return {};

  const bool revives = !request.preparing && state(now) != State::held;
  const bool fresh = !by_holder || !claimed_since_start_ || revives;
  const bool handed_over = std::exchange(holder_, request.holder) != request.holder;
  deadman_key_ = request.deadman_key;
  last_heard_ = now;
  reserved_until_ = now + protocol::lease_life;
  if (!request.preparing) ends_ = reserved_until_;
  claimed_since_start_ = true;
  return {.granted = true, .fresh = fresh, .handed_over = handed_over};
}

Lease::State Lease::state(SteadyTime now) const {
  if (!ends_) return State::never_held;
  return now < *ends_ ? State::held : State::lapsed;
}

}  // namespace crosstalk::store
