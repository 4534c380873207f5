#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/address.hpp"
#include "kafka/settings.hpp"
#include "wins/folder.hpp"

namespace crosstalk::consumer {

struct Settings {
  kafka::Settings kafka;
  std::vector<Address> controllers;
  std::string group;
  std::string topic;
  std::string dead_letter_topic;
  wins::Rules rules;
  std::map<wins::Event, std::string> other_topics;
  wins::Event event = wins::Event::win;  // What `topic` holds.

  // Whether a budget waits for these records.
  bool is_spend() const { return event == wins::Event::win || event == wins::Event::impression; }

  static Settings read(Config& config);
  // The same, for the consumer of one of the other topics.
  Settings for_other(wins::Event other) const;
};

}  // namespace crosstalk::consumer
