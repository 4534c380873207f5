#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/time.hpp"
#include "daemon/metrics.hpp"
#include "store/verdict.hpp"

namespace crosstalk::store {

// Counts messages by verdict, and logs each kind of withheld one now and then.
class Tally {
 public:
  explicit Tally(Metrics& metrics);

  void count(Verdict verdict, std::string_view topic, SteadyTime now);

 private:
  struct Series {
    prometheus::Counter* counter = nullptr;
    SteadyTime quiet_until;
  };

  std::array<Series, verdict_names.size()> series_;
};

}  // namespace crosstalk::store
