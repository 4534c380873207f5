#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "loop/loop.hpp"

namespace crosstalk::manager {

// Lets commands wait for bidders without holding on to any.
class Waits {
 public:
  explicit Waits(Loop& loop) : timer_{loop} {}

  // Runs `done` on the loop once `is_over` holds, or after 5 s.
  void until(std::function<bool()> is_over, Task done) {
    if (waits_.empty()) timer_.every(5ms, [this] { check(); });
    waits_.push_back({read_clocks().steady + 5s, std::move(is_over), std::move(done)});
  }

 private:
  struct Wait {
    SteadyTime deadline;
    std::function<bool()> is_over;
    Task done;
  };

  void check() {
    const SteadyTime now = read_clocks().steady;
    for (Wait& wait : std::exchange(waits_, {})) {
      now >= wait.deadline || wait.is_over() ? wait.done() : waits_.push_back(std::move(wait));
    }
    if (waits_.empty()) timer_.cancel();
  }

  std::vector<Wait> waits_;
  Timer timer_;
};

}  // namespace crosstalk::manager
