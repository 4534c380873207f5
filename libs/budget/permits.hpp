#pragma once

#include <absl/container/node_hash_map.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "budget/permit.hpp"

namespace crosstalk::budget {

// The permits that a manager holds, each of which runs out unless it is renewed.
class Permits {
 public:
  void grant(Permit permit, SteadyTime judged_at);
  void remove(const std::string& campaign) { held_.erase(campaign); }
  // At `judged_at` the controller stood by every permit, with a feed complete up to `complete_at`.
  void renew(SteadyTime judged_at, SteadyTime complete_at, Duration patience = silence_max);

  // Lets permits run out or come back, and gives the campaigns whose standing has changed.
  std::vector<std::string> review(SteadyTime now);
  // When to review next, if nothing is granted or renewed before.
  std::optional<SteadyTime> next_review() const;

  // As of the last review.
  const Standing& standing(const std::string& campaign) const;
  bool controller_is_silent() const { return runway_used_ == Duration::max(); }

 private:
  struct Held {
    Permit permit;
    Standing standing;
    SteadyTime ends_at = SteadyTime::max();
  };

  absl::node_hash_map<std::string, Held> held_;
  std::vector<std::string> granted_;
  std::multimap<SteadyTime, std::string> ends_;  // Some have been replaced since.
  std::optional<SteadyTime> silent_at_;
  SteadyTime complete_at_;
  Duration runway_used_ = Duration::max();  // In whole seconds; 0 while no permit can have run out.
};

}  // namespace crosstalk::budget
