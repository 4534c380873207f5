#pragma once

#include "ad_groups/purse.hpp"
#include "budget_link/leader_link.hpp"
#include "daemon/daemon.hpp"

namespace crosstalk::inventory {

// Keeps a purse filled, by reporting to budget-controller.
class GrantLink {
 public:
  // `on_groups` runs after each reply that leaves the purse with any.
  GrantLink(Host& host, const std::vector<Address>& controllers, Task on_groups);

  ad_groups::Purse& purse() { return purse_; }
  const ad_groups::Purse& purse() const { return purse_; }

  // Call it after using the purse.
  void report_soon(SteadyTime now);
  // Gives all grants back, or gives up after a short while.
  void leave(Task done);

 private:
  void report();
  void report_at(SteadyTime time, SteadyTime now);
  void receive(std::string_view bytes);

  Task on_groups_;
  Task on_left_;
  ad_groups::Purse purse_;
  SteadyTime rested_at_;  // No report goes out before this, however much news there is.
  SteadyTime due_at_;
  log::Outage fault_{"The link to budget-controller"};
  Timer next_report_;
  Timer leaving_deadline_;
  budget_link::LeaderLink link_;
};

}  // namespace crosstalk::inventory
