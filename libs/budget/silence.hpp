#pragma once

#include <optional>

#include "core/time.hpp"

namespace crosstalk::budget {

// A time without the bids or wins that were due. They may be held up on their way to Kafka, so
// only after some minutes is it believed that there were none.
class Silence {
 public:
  static constexpr double due_min = 10;
  static constexpr Duration patience = 2min;

  bool is_stall(double due) const { return due >= due_min && !is_believed_; }

  // `due` is for the whole silence so far.
  void note(double due, WallTime now) {
    if (due < due_min) return;
    if (!stalled_at_) stalled_at_ = now;
    is_believed_ |= now - *stalled_at_ > patience;
  }
  void believe() { is_believed_ = true; }
  void shift(Duration step) {
    if (stalled_at_) *stalled_at_ += step;
  }

 private:
  std::optional<WallTime> stalled_at_;
  bool is_believed_ = false;
};

}  // namespace crosstalk::budget
