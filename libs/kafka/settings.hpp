#pragma once

#include <map>
#include <string>
#include <string_view>

namespace crosstalk {
class Config;
}

namespace crosstalk::kafka {

using Properties = std::map<std::string, std::string>;

struct Settings {
  Properties properties;  // For librdkafka: the brokers, and the user's own.

  // From `kafka.brokers` and `kafka.properties`.
  static Settings read(Config& config);

  // For one job's consumer group: the user's own group.id, or else `group`, and then "-job".
  Settings in_group(const std::string& group, std::string_view job) const;
};

std::string read_topic(Config& config, std::string_view key, std::string_view fallback);

}  // namespace crosstalk::kafka
