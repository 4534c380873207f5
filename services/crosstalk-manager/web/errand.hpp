#pragma once

#include <optional>

#include "loop/loop.hpp"

namespace crosstalk::manager {

// Blocking work off the loop, one piece at a time, on a thread that starts when first needed.
// Declare it after whatever the work uses.
class Errand {
 public:
  explicit Errand(Loop& loop) : loop_{loop} {}

  bool is_under_way() const { return is_under_way_; }

  // `work` must not throw. `done` gets its result on the loop.
  template <typename Work, typename Done>
  void run(Work work, Done done) {
    is_under_way_ = true;
    if (!worker_) worker_.emplace();
    worker_->post([this, work = std::move(work), done = std::move(done)] {
      loop_.post([this, result = work(), done]() mutable {
        is_under_way_ = false;
        done(std::move(result));
      });
    });
  }

 private:
  Loop& loop_;
  bool is_under_way_ = false;
  std::optional<Worker> worker_;
};

}  // namespace crosstalk::manager
