#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "budget_link/beacon.hpp"
#include "daemon/daemon.hpp"
#include "election/seat.hpp"
#include "mysql/background.hpp"
#include "settings.hpp"

namespace crosstalk::controller {

// Whether this controller leads its region. Only one that somebody talks to stands for that, so a
// stray copy never leads, and a leader that its clients cannot reach makes way. Without MySQL a
// leader goes on, until a client tells it of a later epoch. Use it on the loop's thread.
class Leadership {
 public:
  // `on_new_epoch` also runs when it stops leading. It serves GET /leader.
  Leadership(Host& host, const Settings& settings, Task on_new_epoch);

  // What its writes go by, for as long as no successor is known.
  const std::optional<election::Fence>& fence() const { return fence_; }
  // Whether it may permit and grant. After a freeze it may not, until it has asked MySQL.
  bool leads() const;

  // Whether another is known to lead.
  bool is_standby() const { return has_stood_by_; }

  // Call it for each message of a client.
  void stand();
  budget_link::Beacon answer(budget_link::Beacon question);
  // A route that a standby refuses.
  http::Route only_leading(http::Handler handler);

 private:
  void tick();
  SteadyTime note_time();
  void contend();
  void note_outcome(std::int64_t epoch);
  void set_epoch(std::int64_t epoch);
  bool was_frozen(SteadyTime now) const;

  const Settings& settings_;
  Task on_new_epoch_;
  prometheus::Gauge& leading_;

  std::optional<election::Fence> fence_;
  std::int64_t highest_heard_ = 0;
  SteadyTime wanted_until_;
  SteadyTime ticked_at_ = read_clocks().steady;
  std::optional<SteadyTime> woke_at_;  // Until an attempt that began later has ended.
  bool has_stood_by_ = false;
  bool is_standing_ = false;   // In the last attempt to begin.
  SteadyTime recovered_at_;    // From an outage of MySQL.
  std::vector<Task> waiting_;  // For the next attempt.
  log::Outage outage_{"The election"};

  Timer ticker_;
  election::Seat seat_;  // Only the database's thread uses it.
  mysql::Background database_;
};

}  // namespace crosstalk::controller
