#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fleet/fleet.hpp"
#include "lease_holder.hpp"
#include "memory_keeper.hpp"
#include "store_link.hpp"

namespace crosstalk::manager {

// Runs the fleet's logic over the real store, for as long as this manager leads.
class Steering {
 public:
  // It takes the lease only while `is_informed` says that the plan can be trusted.
  Steering(Host& host, const Settings& settings, fleet::Plan& plan, fleet::Memory& memory,
           MemoryKeeper& keeper, std::function<bool()> is_informed,
           std::function<void(bool leads)> on_step);

  // After the plan for it has changed.
  void review(const std::string& campaign);
  // Stops the bidders, hands the lease back and stores what is left to store.
  void drain(Task done);

  // Null unless this manager leads. Keep no pointer into it.
  fleet::Fleet* fleet() { return fleet_ ? &*fleet_ : nullptr; }
  bool is_standby() const { return lease_ && lease_->is_standby(); }
  // Whether operators' orders belong here, as they do even while the store is away.
  bool takes_orders() const { return keeper_.is_writer() && !is_standby() && !drained_; }
  // After an order has changed.
  void step_soon();

  std::vector<std::string> problems() const;

 private:
  void step();
  void follow_lease(SteadyTime now);
  void stand_down();
  void update_metrics();

  fleet::Plan& plan_;
  fleet::Memory& memory_;
  fleet::Orders orders_{memory_};
  Metrics& metrics_;
  std::string deadman_key_;
  bool serves_as_standby_;  // By passing commands on.
  std::function<bool()> is_informed_;
  std::function<void(bool)> on_step_;
  MemoryKeeper& keeper_;
  StoreLink store_;
  std::optional<LeaseHolder> lease_;  // An observer has none, and so never leads.
  std::optional<fleet::Fleet> fleet_;
  SteadyTime led_since_;
  SteadyTime reload_at_;
  Task drained_;
  Timer tick_;
  Timer soon_;
  Timer metrics_tick_;
  bool was_writer_ = false;
  bool was_standby_ = false;
  bool step_due_ = false;
};

}  // namespace crosstalk::manager
