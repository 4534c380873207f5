#pragma once

#include "budget/slices.hpp"
#include "daemon/daemon.hpp"
#include "election/fence.hpp"
#include "mysql/background.hpp"
#include "settings.hpp"

namespace crosstalk::controller {

// Reserves this region's slices of shared limits in MySQL.
class SliceKeeper {
 public:
  // `on_lapse` runs when the region has lost all of its slices.
  SliceKeeper(Host& host, const Settings& settings, Task on_change, Task on_lapse);

  budget::Slices& slices() { return slices_; }
  // Only the controller that holds the region's ledger may reserve for it.
  void start_over(std::optional<election::Fence> fence);
  // Once it knows what was reserved before a restart.
  bool is_ready() const { return is_ready_; }

 private:
  void tick();
  void forget();
  Duration check_in_period() const;
  // Whether the last check-in is so many periods ago.
  bool is_older(int check_ins, SteadyTime now) const;
  // Then reads, so that the outcome is known even after an unclear commit.
  void write(std::vector<budget::Slice> proposals, bool proposes_next);

  const Settings& settings_;
  Task on_change_;
  Task on_lapse_;
  budget::Slices slices_{settings_.region};
  std::int64_t revision_ = 0;
  std::int64_t generation_ = 0;
  std::optional<election::Fence> fence_;
  std::optional<SteadyTime> checked_in_at_;  // Without one, it holds no slices.
  SteadyTime connected_since_;
  bool is_ready_ = false;
  log::Outage fault_{"Reserving slices of shared limits"};
  Timer ticker_;
  mysql::Background database_;
};

}  // namespace crosstalk::controller
