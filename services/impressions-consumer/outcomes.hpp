#pragma once

#include <array>

#include "daemon/metrics.hpp"
#include "wins/counter.hpp"

namespace crosstalk::consumer {

// Shows the operator what became of records: every one in a metric, and the odd ones in the log
// once a minute.
class Outcomes {
 public:
  Outcomes(Metrics& metrics, wins::Event event);

  void add(const wins::Cut& cut, SteadyTime now);

 private:
  struct Series {
    prometheus::Counter* counter = nullptr;
    std::int64_t unlogged = 0;
    SteadyTime quiet_until;
  };

  std::array<Series, wins::outcome_count> series_;
};

}  // namespace crosstalk::consumer
