#pragma once

#include <vector>

#include "simulation/operator.hpp"

namespace crosstalk::sim {

// Breaks things at random, mends each after a while, and tells the watchman what that excuses.
// A run draws only some of the kinds, so that each is also tried often without the others.
class Faults {
 public:
  Faults(Site& site, Watchman& watchman, Operator& user);

  void strike_until(Instant end);
  bool are_over() const { return now() > mended_at_; }

 private:
  using Kind = void (Faults::*)();

  void crash();
  void crash_after_commit();
  void freeze_after_commit();
  void terminate();
  void freeze();
  void slow_down();
  void set_clock();
  void spoil_network();
  void fail_kafka();
  void add_partition();
  void fail_database();
  void operate();

  Daemon& victim();
  // With the controller that next commits to the ledger, before it learns the outcome.
  void after_commit(const std::function<void(Daemon&)>& fault);
  void freeze_for(Daemon& daemon, Duration time);
  // Draws how long a fault lasts.
  Duration length();
  void restart_after(Daemon& daemon, Duration delay);
  // For a daemon that is away so long, or with `is_unreliable`, perhaps away.
  void excuse(const Daemon& daemon, Duration length, bool is_unreliable = false);

  Site& site_;
  Watchman& watchman_;
  Operator& user_;
  std::vector<Kind> kinds_;
  Duration period_ = spread(700ms, 4s);  // The mean.
  Instant mended_at_{};
};

}  // namespace crosstalk::sim
