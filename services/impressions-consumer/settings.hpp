#pragma once

#include <string>

#include "kafka/settings.hpp"
#include "wins/folder.hpp"

namespace crosstalk::consumer {

struct Settings {
  kafka::Settings kafka;
  std::string controller;
  std::string group;
  std::string topic;
  std::string dead_letter_topic;
  wins::Rules rules;

  static Settings read(Config& config);
};

}  // namespace crosstalk::consumer
