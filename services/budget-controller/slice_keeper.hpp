#pragma once

#include "budget/slices.hpp"
#include "daemon/daemon.hpp"
#include "mysql/background.hpp"
#include "settings.hpp"

namespace crosstalk::controller {

// Reserves this region's slices of shared limits in MySQL.
class SliceKeeper {
 public:
  SliceKeeper(Host& host, const Settings& settings, Task on_change);

  budget::Slices& slices() { return slices_; }
  // Only the controller that holds the region's ledger may reserve for it.
  void start_over(bool has_book);
  // Once it knows what was reserved before a restart.
  bool is_ready() const { return is_ready_; }

 private:
  // Then reads, so that the outcome is known even after an unclear commit.
  void write(std::vector<budget::Slice> proposals, bool proposes_next);

  const Settings& settings_;
  Task on_change_;
  budget::Slices slices_{settings_.region};
  std::int64_t revision_ = 0;
  std::int64_t generation_ = 0;
  bool has_book_ = false;
  bool is_ready_ = false;
  log::Outage fault_{"Reserving slices of shared limits"};
  Timer ticker_;
  mysql::Background database_;
};

}  // namespace crosstalk::controller
