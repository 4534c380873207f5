#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/time.hpp"
#include "protocol/lease.hpp"

namespace crosstalk::store {

// How long a holder has to return after the store restarts.
inline constexpr Duration lease_grace = 3s;
static_assert(lease_grace <= protocol::lease_life);

// Which manager may steer the bidders, and whether any does.
class Lease {
 public:
  enum class State { never_held, held, lapsed };

  Lease() = default;
  // From what save() gave. A damaged file gives a lapsed lease; another program's throws.
  static Lease load(const std::string& name, std::string_view file, SteadyTime now);
  // Changes with the holder and the state, but not with a renewal.
  std::string save(SteadyTime now) const;

  protocol::LeaseAnswer answer(const protocol::LeaseRequest& request, SteadyTime now);

  State state(SteadyTime now) const;
  // These two are the last claimant's while the lease is lapsed. Empty if there is none.
  const std::string& holder() const { return holder_; }
  const std::string& deadman_key() const { return deadman_key_; }

 private:
  std::string holder_;
  std::string deadman_key_;
  SteadyTime last_heard_;
  SteadyTime reserved_until_;       // For the holder, even if it does not steer yet.
  std::optional<SteadyTime> ends_;  // Nothing until a holder first steers.
  bool claimed_since_start_ = false;
};

}  // namespace crosstalk::store
