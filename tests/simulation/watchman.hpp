#pragma once

#include <optional>
#include <string>
#include <vector>

#include "simulation/site.hpp"
#include "simulation/truth.hpp"

namespace crosstalk::sim {

// Checks that bidders stop in time, for a spent limit or for an operator, and then stay stopped.
// Overspend is thus bounded by what was bid before the deadline.
//
// The deadline is 250 ms after the limit's last win reaches Kafka, or the order is stored. It is
// 2 s later while spend cannot be counted, and waits while no command can reach the bidder.
class Watchman {
 public:
  Watchman(const Premise& premise, const Site& site, const Truth& truth);

  // Until then, wins may not be counted in time.
  void excuse_counting(Instant until) {
    counting_fails_until_ = std::max(counting_fails_until_, until);
  }
  // Until then, nothing may be able to stop that bidder, or any.
  void excuse_steering(Instant until, std::optional<std::size_t> bidder = {});
  // It has started by itself, so each deadline begins anew.
  void pardon(std::size_t bidder);

  void set_stopped(std::size_t bidder, bool is_stopped);

  // Throws Violation.
  void check();

 private:
  struct Hold {
    std::optional<Instant> since;
    bool is_due = false;  // Once the deadline has passed, no later fault is an excuse.
  };
  struct Watch {
    Instant excused_until{};
    Hold stop;
    std::vector<Hold> limits;
  };

  bool is_spent(const Limit& limit) const;
  static bool is_due(Hold& hold, Duration patience, Instant excused_until);

  const Premise& premise_;
  const Site& site_;
  const Truth& truth_;
  Instant counting_fails_until_;
  std::vector<Watch> bidders_;
};

}  // namespace crosstalk::sim
