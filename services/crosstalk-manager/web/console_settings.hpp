#pragma once

#include <string>
#include <vector>

namespace crosstalk {
class Config;
}

namespace crosstalk::manager {

struct Settings;

struct ConsoleSettings {
  struct Daemon {
    std::string name;
    std::string url;
    // If not, its absence needs attention only once it has been seen.
    bool is_expected = false;
    std::vector<std::string> routes;  // What the pipeline page shows of it.
  };

  std::vector<Daemon> daemons;
  std::string dead_letter_topic;
  std::string counts_topic;
  // Apart, since the second is often a secret, and errors name the first.
  std::string webhook_server;
  std::string webhook_target;

  static ConsoleSettings read(Config& config, const Settings& manager);
};

}  // namespace crosstalk::manager
