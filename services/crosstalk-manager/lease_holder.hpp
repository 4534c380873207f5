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
// That is safe, because our own store enforces the lease whatever a manager believes.
class LeaseHolder {
 public:
  // `on_new_tenure` runs on the host's loop, when bidders may have been in other hands.
  LeaseHolder(Host& host, const Settings& settings, const std::string& holder, Task on_new_tenure);

  // Call it often, for as long as this manager is fit to lead.
  void claim(SteadyTime now);
  void release();

  bool leads(SteadyTime now) const;
  bool is_standby() const { return standby_; }

 private:
  void on_answer(const protocol::LeaseAnswer& answer);

  protocol::LeaseRequest request_;
  Task on_new_tenure_;
  SteadyTime claim_at_;
  std::optional<SteadyTime> first_claim_;
  SteadyTime held_until_;
  bool answered_ = false;
  bool standby_ = false;
  zeromq::LinkClient link_;
};

}  // namespace crosstalk::manager
