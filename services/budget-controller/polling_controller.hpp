#pragma once

#include <memory>
#include <optional>
#include <string>

#include "daemon/daemon.hpp"
#include "elastic/index.hpp"
#include "elastic/lag.hpp"
#include "managers.hpp"
#include "settings.hpp"

namespace crosstalk::controller {

// Judges by what Elasticsearch or a simulation file says has been spent. It keeps no ledger.
class PollingController : public Service {
 public:
  PollingController(Host& host, Settings settings);

  std::vector<std::string> problems() const override;

 private:
  void receive(const std::string& peer, std::string_view bytes);
  void poll();
  elastic::Observation observe(WallTime now);
  void each_second();
  void rewrite_books(Now now);
  std::optional<Evidence> evidence(Now now) const;

  Loop& loop_;
  const Settings settings_;
  prometheus::Counter& failures_;
  prometheus::Gauge& lag_;

  std::optional<elastic::Observation> seen_;
  SteadyTime seen_at_;
  elastic::LagCorrection correction_;
  elastic::StallWatch stall_{settings_.polling.lag_max};
  std::unique_ptr<budget::Book> observed_;
  std::unique_ptr<budget::Book> corrected_;
  SteadyTime written_at_;
  std::string fault_ = "it has not been read yet";
  log::Outage outage_{"Reading spend"};
  log::Outage link_fault_{"The link"};

  zeromq::LinkServer link_;
  mutable budget::Forecasts no_forecasts_;
  Managers managers_{loop_, link_, settings_.policy, [this] {
                       const Now now = read_clocks();
                       managers_.judge({}, evidence(now), now);
                     }};
  Timer next_poll_{loop_};
  Timer ticker_{loop_};
  std::optional<elastic::Index> index_;  // Only the worker uses it.
  Worker worker_;
};

}  // namespace crosstalk::controller
