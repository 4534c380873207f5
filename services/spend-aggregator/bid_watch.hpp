#pragma once

#include <map>
#include <optional>
#include <string>

#include "budget_link/leader_link.hpp"
#include "budget_link/messages.hpp"
#include "core/clock_watch.hpp"
#include "daemon/daemon.hpp"
#include "flight/tracker.hpp"
#include "kafka/cluster.hpp"
#include "kafka/reader.hpp"
#include "wins/freshness.hpp"
#include "wins/parser.hpp"

namespace crosstalk::aggregator {

// Tells budget-controller of the bids in its share of the partitions, and how late their wins come.
// The controller holds the positions, and says where to read when a report does not continue them.
class BidWatch : public Service {
 public:
  struct Settings {
    bool is_on = true;
    kafka::Settings kafka;
    std::vector<Address> controllers;
    std::string group;
    std::string bids_topic;
    std::string wins_topic;
    flight::Caps caps;

    static Settings read(Config& config);
  };

  BidWatch(Host& host, Settings settings);

  std::vector<std::string> problems() const override;

 private:
  struct Share {
    std::optional<std::int64_t> reported_to;  // Empty until the controller has placed it.
    std::int64_t read_to = -1;
    wins::Freshness freshness;
  };

  void beat();
  void survey();
  void start_readers();
  void read_bids();
  void read_wins();
  void count(const kafka::Event& event, Share& share, Now now);
  void report();
  void receive(std::string_view bytes);
  void place(const std::vector<budget_link::Offset>& held, const std::vector<std::int64_t>& recent);

  Host& host_;
  const Settings settings_;
  prometheus::Counter& bids_counted_;
  prometheus::Counter& bids_skipped_;
  prometheus::Gauge& bids_watched_;

  flight::Tracker tracker_{settings_.caps};
  wins::Parser bid_parser_{wins::Event::bid};
  wins::Parser win_parser_;
  std::map<std::int32_t, Share> shares_;
  bool is_assigned_ = false;
  SteadyTime last_bid_at_;
  ClockWatch clock_;
  std::optional<WallTime> wins_read_since_;  // Earlier bids' wins may have been missed.
  std::optional<WallTime> wins_behind_at_;   // Empty at the end of the topic.

  std::optional<kafka::Survey> topic_;  // Empty while Kafka does not answer.
  std::string cluster_id_;
  Now surveyed_at_;
  bool is_asking_kafka_ = false;
  log::Outage kafka_fault_{"Reading bids"};

  budget_link::Conversation conversation_{read_clocks()};
  std::int64_t placed_after_ = 0;  // Answers to earlier messages are about positions since left.
  bool report_is_due_ = false;
  log::Outage link_fault_{"The link to budget-controller"};
  budget_link::LeaderLink link_;

  std::optional<kafka::Reader> bids_;
  std::optional<kafka::Reader> wins_;
  Timer heartbeat_{host_.loop};
  Timer next_report_{host_.loop};
  Timer next_bids_{host_.loop};
  Timer next_wins_{host_.loop};
  kafka::Cluster cluster_{settings_.kafka};  // Only the worker uses it.
  Worker worker_;
};

}  // namespace crosstalk::aggregator
