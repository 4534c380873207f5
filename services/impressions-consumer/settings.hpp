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
  std::string pixels_topic;
  std::string clicks_topic;
  bool wins_only = false;
  wins::Event event = wins::Event::win;  // What `topic` holds.

  static Settings read(Config& config);
  // The same, for the consumer of pixels or of clicks.
  Settings for_other(wins::Event other) const;
};

}  // namespace crosstalk::consumer
