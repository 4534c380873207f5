#pragma once

#include <map>
#include <string>
#include <string_view>

#include "fleet/obstacles.hpp"

// A campaign's state as people see it: calm while its budget switches it off and on, and with its
// reason in plain words, where the API keeps RTB4FREE's.
namespace crosstalk::console {

enum class State { running, paced, landing, paused, spent, stopped, parked };

std::string_view name_of(State state);

struct Condition {
  State state = State::parked;
  std::string reason;  // Empty while running.

  bool operator==(const Condition&) const = default;
};

class Conditions {
 public:
  // A campaign counts as landing until its budget has not held it for this long.
  static constexpr Duration calm_time = 30s;

  Condition of(const fleet::Situation& situation);
  // After an edit, which may have raised its budget.
  void forget(const std::string& id) { landings_.erase(id); }

  struct Landing {
    WallTime held_at;
    std::string_view reason;
  };
  // These can change with time alone.
  const std::map<std::string, Landing>& landings() const { return landings_; }

 private:
  std::map<std::string, Landing> landings_;
};

// Of the creative itself, whatever the state of its campaign, and leaving bursts aside.
Condition condition_of(const campaign::Creative& creative, const fleet::Situation& situation);

// What an edit has changed in its creatives, or else that there was one. Empty if it changed only
// what a Description holds.
std::string describe_edit(const campaign::Campaign& before, const campaign::Campaign& after);

// As in "Daily budget changed from 5.00 to none. ", for each that differs.
std::string describe_change(const Limits& before, const Limits& after);

// With at least two decimals.
std::string in_words(Money money);

}  // namespace crosstalk::console
