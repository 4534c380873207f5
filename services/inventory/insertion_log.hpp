#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>

#include "ad_groups/terms.hpp"
#include "daemon/daemon.hpp"
#include "kafka/writer.hpp"

namespace crosstalk::inventory {

// Publishes insertions to Kafka. No request waits for the brokers, but none is admitted while they
// are not taking what came before.
class InsertionLog {
 public:
  InsertionLog(Host& host, kafka::Settings settings, std::string topic);

  // Connects, and creates the topic. A deployment without ad groups does neither.
  void open();
  bool has_room(std::size_t count, SteadyTime now) const;
  void add(ad_groups::GroupId group, Money reserved, Now now);
  void flush(const Task& done);

 private:
  struct Texts {
    Money reserved;
    std::string key;
    std::string value;
  };

  void create_topic();

  Loop& loop_;
  const kafka::Settings settings_;
  const std::string topic_;
  absl::flat_hash_map<ad_groups::GroupId, Texts> texts_;
  // One record at a time is followed to the brokers. All arrive in order, or fail for one cause.
  std::optional<SteadyTime> probe_sent_at_;
  SteadyTime closed_until_;
  log::Outage fault_;  // Only the worker uses it.
  Timer retry_{loop_};
  std::optional<kafka::Writer> writer_;
  std::optional<Worker> worker_;
};

}  // namespace crosstalk::inventory
