#pragma once

#include <optional>

#include "daemon/daemon.hpp"
#include "protocol/lease.hpp"
#include "settings.hpp"
#include "zeromq/link.hpp"

namespace crosstalk::manager {

// Claims and renews the store's lease.
//
// Java Zerospike has no lease, so a manager that no store has ever answered leads without one.
// That is safe, because our own store relays none of our managers without the lease.
class LeaseHolder {
 public:
  // Runs on the host's loop, when bidders may have missed or obeyed anything.
  using OnNewTenure = std::function<void(bool handed_over)>;

  LeaseHolder(Host& host, const Settings& settings, const std::string& holder,
              OnNewTenure on_new_tenure);

  // Call it often, for as long as this manager is fit to lead. Until it `steers`, the store
  // goes on counting down to its stop, since nobody would pause a campaign meanwhile.
  void claim(SteadyTime now, bool steers);
  void release();
  // Another manager has acted as the leader, so only a new grant counts.
  void doubt() { held_until_ = {}; }

  bool leads(SteadyTime now) const;
  // Whether the store also knows that this manager steers, and so relays all its commands.
  bool may_steer() const { return !answered_ || is_steering_confirmed_; }
  bool is_standby() const { return standby_; }
  bool has_been_answered() const { return answered_; }

 private:
  void on_answer(const protocol::LeaseAnswer& answer);

  protocol::LeaseRequest request_;
  OnNewTenure on_new_tenure_;
  SteadyTime claim_at_;
  std::optional<SteadyTime> first_claim_;
  SteadyTime held_until_;
  bool answered_ = false;
  bool standby_ = false;
  bool is_steering_confirmed_ = false;
  zeromq::LinkClient link_;
};

}  // namespace crosstalk::manager
