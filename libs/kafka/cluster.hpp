#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kafka/event.hpp"
#include "kafka/settings.hpp"

namespace crosstalk::kafka {

struct Survey {
  std::string cluster_id;
  std::vector<std::int64_t> end_offsets;  // Of each partition.
};

struct Letter {
  std::string key;
  std::string value;
  std::optional<WallTime> time;
  std::span<const Header> headers;
};

// Asks the brokers, and writes to them. Each call blocks for a few seconds at most, and throws with
// the cause. Use it on one thread at a time.
class Cluster {
 public:
  explicit Cluster(const Settings& settings);
  ~Cluster();

  // Does nothing if it exists. Replicas, and partitions if negative, are the brokers' defaults.
  void create_topic(const std::string& topic, const Properties& properties = {},
                    int partitions = -1);
  Survey survey(const std::string& topic);
  // Where to start reading each partition for what is stamped `time` or later: maybe at its end.
  std::vector<std::int64_t> offsets_at(const std::string& topic, WallTime time);
  // Returns once the brokers have stored them all.
  void write(const std::string& topic, std::span<const Letter> letters);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace crosstalk::kafka
