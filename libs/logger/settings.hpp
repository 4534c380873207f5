#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/address.hpp"
#include "daemon/config.hpp"
#include "kafka/settings.hpp"
#include "log_lines/filter.hpp"
#include "logger/output.hpp"

namespace crosstalk::logger {

struct Route {
  std::string name;  // Letters, digits, - and _. Positions are kept under it.
  MakeOutput make;
  log_lines::Filter filter;
  double sample_rate = 1;
  std::vector<std::string> topics;
  bool kafka_only = false;
};

struct Publisher {
  Address address;
  std::string topic;  // Only in RTB4FREE's form, where the second frame is one field.
};

// From the command line, where not empty.
struct Overrides {
  std::string directory;
  std::string rotation_interval;
};

class Section;
// How the outputs of each type are read from the settings.
using OutputTypes = std::map<std::string, std::function<MakeOutput(Section&)>>;
OutputTypes built_in_types();

struct Settings {
  std::vector<Route> routes;
  std::size_t queue_size_max = 256 << 20;  // For each output.

  kafka::Settings kafka;
  std::string group = "crosstalk-data-logger";
  bool topics_hold_fields = false;  // A value is fields joined by tabs, not one field.

  std::vector<Publisher> publishers;
  Duration lookup_interval = 10s;

  static Settings read(Config& config, const Overrides& overrides = {},
                       const OutputTypes& types = built_in_types());
};

}  // namespace crosstalk::logger
