#pragma once

#include <memory>
#include <optional>
#include <string>

#include "kafka/event.hpp"
#include "kafka/settings.hpp"
#include "kafka/transactions.hpp"
#include "windows/tumbler.hpp"

namespace crosstalk::aggregator {

// What a job's records look like.
class Format {
 public:
  virtual ~Format() = default;

  // Nothing if the record is of no use. The fact is valid until the next call.
  virtual std::optional<windows::Fact> read(const kafka::Event& event) = 0;
  // Called on another thread than read().
  virtual void write(kafka::Transactions& writer, const std::string& topic,
                     const windows::Window& window) const = 0;
  virtual std::string text_of(const windows::Integer& sum) const = 0;
};

// Windowed sums from one topic to another.
struct Job {
  struct Topic {
    std::string name;
    int partitions = 0;  // If it has to be created.
  };

  std::string name;  // For the group, the route and the metrics.
  kafka::Settings kafka;
  Topic input;
  Topic output;
  kafka::Properties topic_properties;
  windows::Rules rules;
  // How long a partition is quiet before the wall clock closes its windows, if it ever does.
  std::optional<Duration> idle_close;
  std::shared_ptr<Format> format;
};

// From ad-insertion-input to predicted-spend-output.
Job read_spend_job(Config& config);
// From input-topic to output-topic.
Job read_counts_job(Config& config);

}  // namespace crosstalk::aggregator
