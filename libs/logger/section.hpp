#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "http_client/client.hpp"
#include "logger/settings.hpp"

namespace crosstalk::logger {

// What the outputs' settings have in common.
struct Surroundings {
  std::filesystem::path directory;
  Duration rotation_interval{};
  kafka::Settings kafka;
  std::vector<std::string> topics;
  std::set<std::string> paths_taken;
};

// The settings of one output. As with Config, a mistake is noted and reading goes on.
class Section {
 public:
  Section(Config& config, std::string prefix, std::string name, Surroundings& surroundings)
      : config_{config},
        prefix_{std::move(prefix)},
        name_{std::move(name)},
        surroundings_{surroundings} {}

  Config& config() const { return config_; }
  const std::string& name() const { return name_; }
  Surroundings& surroundings() const { return surroundings_; }
  // The full key of a member, which is known from then on.
  std::string key(std::string_view member);

  std::string text(std::string_view member, std::string_view fallback = "");
  // The text of a log_lines::Pattern.
  std::string pattern(std::string_view member, std::string_view fallback);
  void check_pattern(std::string_view member, const std::string& text);
  void check_server(std::string_view member, const http_client::Settings& server);
  Duration interval(std::string_view member, Duration fallback);
  std::vector<std::string> topics(std::string_view member, std::vector<std::string> fallback);

  void reject(std::string_view member, std::string_view complaint);
  // A misspelt `deny` or `retention` would otherwise be ignored.
  void reject_unknown_members();

 private:
  Config& config_;
  std::string prefix_;
  std::string name_;
  Surroundings& surroundings_;
  std::set<std::string> known_;
};

Duration read_interval(Config& config, std::string_view key, const std::string& text);
// With _ for each character that Kafka would refuse.
std::string as_topic(std::string name);

}  // namespace crosstalk::logger
