#include "kafka/settings.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "core/address.hpp"
#include "core/text.hpp"
#include "daemon/config.hpp"
#include "kafka/handle.hpp"

namespace crosstalk::kafka {
namespace {

constexpr std::size_t topic_size_max = 249;

// Of RTB4FREE's "kafka://[h1:p1,h2:p2]&topic=name".
std::string brokers_in(std::string_view channel) {
  constexpr std::string_view scheme = "kafka://";
  channel = trim(channel);
  if (!equal_ignoring_case(channel.substr(0, scheme.size()), scheme)) return "";
  channel.remove_prefix(scheme.size());
  return std::string{channel.substr(0, channel.find('&'))};
}

std::string read_brokers(Config& config) {
  std::string_view key = "kafka.brokers";
  std::string text = absl::StrJoin(config.list(key), ",");
  if (text.empty()) text = brokers_in(config.text(key = "zeromq.status"));
  if (text.empty()) text = config.text(key = "kafka.brokers", "$BROKERLIST");

  std::string_view list = trim(text);
  // An IPv6 address has brackets of its own, but its port follows them.
  if (list.starts_with('[') && list.ends_with(']')) list = list.substr(1, list.size() - 2);
  std::vector<std::string> brokers;
  for (const auto item :
       absl::StrSplit(std::string{list}, absl::ByAnyChar{",; "}, absl::SkipEmpty{})) {
    const std::string broker{item};
    // librdkafka also takes a protocol in front, as in SSL://host:port.
    if (!Address::parse(broker.substr(broker.rfind('/') + 1), 9092)) {
      config.reject(key, fmt::format("names the broker \"{}\", which is not host:port.", broker));
    }
    brokers.push_back(broker);
  }
  if (brokers.empty()) config.reject(key, "names no broker. Give host:port, such as kafka:9092.");
  return absl::StrJoin(brokers, ",");
}

void check_security(Config& config, const Properties& properties) {
  const auto given = properties.find("security.protocol");
  if (given == properties.end()) {
    for (const auto& [name, value] : properties) {
      if (value.empty() || !(name.starts_with("ssl.") || name.starts_with("sasl."))) continue;
      return config.reject("kafka.properties",
                           fmt::format("has {}, but without security.protocol all goes in plain "
                                       "text. Set that to SSL or SASL_SSL.",
                                       name));
    }
  } else if (lower_case(given->second).ends_with("ssl")) {
    // A client without brokers reads its certificates, and connects to nothing.
    Properties tls{{"security.protocol", "ssl"}, {"log_level", "0"}};
    for (const auto& entry : properties) {
      if (entry.first.starts_with("ssl.")) tls.insert(entry);
    }
    try {
      make_handle(RD_KAFKA_PRODUCER, make_conf({}, {}, tls));
    } catch (const std::runtime_error& failure) {
      config.reject("kafka.properties", fmt::format("cannot be used. {}", failure.what()));
    }
  }
}

}  // namespace

Settings Settings::read(Config& config) {
  Settings settings{config.properties("kafka.properties")};
  const Conf trial{rd_kafka_conf_new()};
  for (const auto& [name, value] : settings.properties) {
    if (const auto complaint = set_property(*trial, name, value)) {
      config.reject("kafka.properties", fmt::format("is refused by librdkafka: {}.", *complaint));
    }
  }
  check_security(config, settings.properties);
  settings.properties.emplace("bootstrap.servers", read_brokers(config));
  return settings;
}

Settings Settings::in_group(const std::string& group, std::string_view job) const {
  Settings settings = *this;
  settings.properties.try_emplace("group.id", group).first->second += fmt::format("-{}", job);
  return settings;
}

std::string read_topic(Config& config, std::string_view key, std::string_view fallback) {
  std::string topic{trim(config.text(key, fallback))};
  const auto is_legal = [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-';
  };
  if (topic.empty() || topic.size() > topic_size_max || !std::ranges::all_of(topic, is_legal)) {
    config.reject(key, fmt::format("is \"{}\", but a topic's name is 1 to {} letters, digits, "
                                   "dots, hyphens and underscores.",
                                   topic, topic_size_max));
  }
  return topic;
}

}  // namespace crosstalk::kafka
