#pragma once

#include <map>
#include <optional>
#include <string>

#include "ad_group_keeper.hpp"
#include "budget/feed.hpp"
#include "budget_link/messages.hpp"
#include "peers.hpp"
#include "predicted_spend.hpp"
#include "zeromq/link.hpp"

namespace crosstalk::controller {

// The controller's side of ad groups: it serves gates and the consumers of impressions.
class AdGroupDesk {
 public:
  AdGroupDesk(Host& host, const Settings& settings, Leadership& leadership,
              zeromq::LinkServer& link);

  void want_bank() { keeper_.want_bank(); }
  void start_over() { keeper_.start_over(); }
  std::optional<std::string> problem() const;

  void serve_gate(const std::string& peer, std::string_view bytes);
  void serve_consumer(const std::string& peer, const budget_link::Header& header,
                      const budget_link::FromConsumer& body);

 private:
  struct GatePeer {
    std::string peer;
    SteadyTime heard_at;
  };

  void take(const budget_link::Report& report, std::optional<SteadyTime> sent_at, WallTime now);
  void each_second();
  void nudge_gates();

  Host& host_;
  const Settings& settings_;
  const Leadership& leadership_;
  zeromq::LinkServer& link_;
  prometheus::Counter& charged_;
  prometheus::Counter& unknown_;
  prometheus::Gauge& group_count_;

  budget::Feed feed_;
  std::map<std::string, GatePeer> gates_;  // By name.
  Peers consumers_;
  log::Outage link_fault_{"The link to inventory"};
  log::Outage feed_fault_{"The feed of impressions"};

  Timer ticker_{host_.loop};
  AdGroupKeeper keeper_;
  std::optional<PredictedSpend> predicted_;  // Once there is a group.
};

}  // namespace crosstalk::controller
