#pragma once

#include <functional>
#include <string>
#include <vector>

#include "audit/audit.hpp"
#include "core/backoff.hpp"
#include "daemon/daemon.hpp"
#include "election/fence.hpp"
#include "fleet/memory.hpp"
#include "mysql/background.hpp"
#include "settings.hpp"

namespace crosstalk::manager {

// Keeps the manager's memory in MySQL, with the audit entries of operators' changes to it.
class MemoryKeeper {
 public:
  // `on_loaded` runs on the host's loop, after each load that changes orders about campaigns.
  MemoryKeeper(Host& host, const Settings& settings, fleet::Memory& memory, Task on_loaded);

  // Starts to load or store, if that is due. Call it often.
  void step(SteadyTime now);
  // For when another manager may have written. With `takes_over`, it first shuts all others out.
  void reload(bool takes_over);

  // Stores `entry` with the changes made so far. `done` says whether that worked at the first try.
  void commit(audit::Entry entry, std::function<void(bool stored)> done);

  // From its take-over until another's is noticed. Only then are changes stored.
  bool is_writer() const { return fence_.epoch > 0; }
  bool has_ever_loaded() const { return has_ever_loaded_; }
  bool has_work() const { return memory_.has_changes() || !audits_.empty(); }
  bool loaded() const { return loaded_; }
  bool failing() const { return outage_.ongoing(); }

 private:
  void load();
  void store();
  void give_way();
  void finish(const mysql::Background::Fault& fault);

  election::Fence fence_;
  fleet::Memory& memory_;
  Task on_loaded_;
  log::Outage outage_{"Keeping the manager's memory"};
  Backoff retry_{250ms, 2s};
  SteadyTime retry_at_;
  int loads_wanted_ = 1;
  bool takes_over_ = false;
  bool loaded_ = false;
  bool has_ever_loaded_ = false;
  bool busy_ = false;
  std::vector<audit::Entry> audits_;
  std::vector<std::function<void(bool)>> waiters_;
  mysql::Background database_;
};

}  // namespace crosstalk::manager
