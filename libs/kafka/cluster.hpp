#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kafka/settings.hpp"

namespace crosstalk::kafka {

struct Survey {
  std::string cluster_id;
  std::vector<std::int64_t> end_offsets;  // Of each partition.
};

struct Letter {
  std::string key;
  std::string value;
};

// Asks the brokers, and writes to them. Each call blocks for a few seconds at most, and throws with
// the cause. Use it on one thread at a time.
class Cluster {
 public:
  explicit Cluster(const Settings& settings);
  ~Cluster();

  // Does nothing if it exists. Partitions and replicas are the brokers' defaults.
  void create_topic(const std::string& topic, const Properties& properties = {});
  Survey survey(const std::string& topic);
  // Returns once the brokers have stored them all.
  void write(const std::string& topic, std::span<const Letter> letters);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace crosstalk::kafka
