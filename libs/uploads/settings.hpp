#pragma once

#include <optional>
#include <string>

#include "kafka/settings.hpp"
#include "windows/tumbler.hpp"

namespace crosstalk::uploads {

// What the watcher, the aggregator and `crosstalkctl counts` must agree on: the keys under
// `counts`.
struct Counting {
  std::optional<std::string> user_agent;  // The only one to count.
  windows::Rules rules;
  std::string input_topic;
  std::string output_topic;
  int partitions = 0;

  static Counting read(Config& config);
  bool admits(std::string_view agent) const { return !user_agent || agent == *user_agent; }
};

// Brokers judge a record's age by its timestamp, which here is a file's and can be years old.
inline const kafka::Properties count_topic_properties{{"message.timestamp.type", "CreateTime"},
                                                      {"retention.ms", "-1"},
                                                      {"retention.bytes", "1073741824"}};

}  // namespace crosstalk::uploads
