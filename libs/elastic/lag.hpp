#pragma once

#include <deque>
#include <map>
#include <string>

#include "elastic/sums.hpp"

namespace crosstalk::elastic {

constexpr Duration rate_window = 1min;

// A reading, with what shows how much the index has yet to see.
struct Observation {
  Reading reading;
  WallTime last_log;
  // The window ends at `last_log`, so that a stalled pipeline does not look like slower spending.
  Sums in_rate_window;
};

// Observed spend + rate x lag.
class LagCorrection {
 public:
  explicit LagCorrection(Duration lag_max, budget::Zone zone = {})
      : lag_max_{lag_max}, zone_{std::move(zone)} {}

  // What will have been spent at `time`. An estimate is not taken back for a minute, or a campaign
  // that it has stopped would start again as its rate falls.
  Reading apply(const Observation& seen, WallTime time);

 private:
  struct Peak {
    Money total;
    WallTime at;
  };

  Duration lag_max_;
  budget::Zone zone_;
  std::map<std::pair<std::string, Creative>, Peak> peaks_;
};

// Tells a stalled index from a site where nothing is won, by the bidders' own counts.
class StallWatch {
 public:
  explicit StallWatch(Duration lag_max) : lag_max_{lag_max} {}

  // A bidder has counted a win within the last two minutes.
  void note_win(WallTime now);
  void note_last_log(WallTime last_log);
  // Whether the index lacks a win that is older than the correction covers.
  bool is_stalled(WallTime now) const;

 private:
  Duration lag_max_;
  WallTime last_log_;
  std::deque<WallTime> unseen_;  // A win that is not in the index came after each of these.
};

}  // namespace crosstalk::elastic
