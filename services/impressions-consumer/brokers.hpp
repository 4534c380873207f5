#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "kafka/cluster.hpp"
#include "log/log.hpp"
#include "loop/loop.hpp"
#include "settings.hpp"
#include "wins/counter.hpp"

namespace crosstalk::consumer {

struct DeadLetters {
  wins::Partition origin;
  std::vector<wins::DeadLetter> letters;
};

// The partitions that were made anew or cut short since a time.
struct Rewrites {
  SteadyTime since;
  std::vector<std::int32_t> partitions;
};

// The consumer's blocking calls to Kafka, on a thread and connections of their own, where they do
// not wait behind a fetch. Callbacks run on the loop.
class Brokers {
 public:
  Brokers(Loop& loop, const Settings& settings);

  // Until it has first succeeded, it also creates the topics. It gives nothing on failure.
  void survey(std::function<void(std::optional<kafka::Survey>, const Rewrites&)> done);
  void write(std::vector<DeadLetters> dead, std::function<void(bool written)> done);

 private:
  // Where each partition's records of a time began.
  struct Landmark {
    Now asked_at;
    kafka::Survey topic;
    std::vector<std::int64_t> offsets;
  };

  Rewrites find_rewrites(const kafka::Survey& survey);

  Loop& loop_;
  const Settings& settings_;
  // Only the worker uses these.
  kafka::Cluster cluster_;
  Landmark landmark_;
  bool topic_exists_ = false;
  bool dead_letter_topic_exists_ = false;
  log::Outage survey_fault_{"Kafka"};
  log::Outage write_fault_{"Counting waits for the dead-letter topic"};
  Worker worker_;
};

}  // namespace crosstalk::consumer
