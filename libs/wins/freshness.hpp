#pragma once

#include <cstdint>
#include <optional>

#include "core/time.hpp"

namespace crosstalk::wins {

// Tells a quiet partition from a stalled one: it is complete as of the last time at which a broker
// named an end offset that counting has since reached.
class Freshness {
 public:
  void note_end(std::int64_t end_offset, SteadyTime asked_at) {
    latest_ = {end_offset, asked_at};
    if (!awaited_) awaited_ = latest_;
  }

  std::optional<SteadyTime> complete_at(std::int64_t counted_to) {
    if (awaited_ && counted_to >= awaited_->offset) {
      const bool all_reached = counted_to >= latest_.offset;
      complete_at_ = all_reached ? latest_.asked_at : awaited_->asked_at;
      awaited_ = all_reached ? std::nullopt : std::optional{latest_};
    }
    return complete_at_;
  }

  std::int64_t end_offset() const { return latest_.offset; }

 private:
  struct End {
    std::int64_t offset = 0;
    SteadyTime asked_at;
  };

  End latest_;
  std::optional<End> awaited_;  // Kept, because a busy partition is always behind the latest.
  std::optional<SteadyTime> complete_at_;
};

}  // namespace crosstalk::wins
