#pragma once

#include <cstdint>
#include <string>

#include "ad_groups/group.hpp"
#include "budget/judge.hpp"
#include "elastic/settings.hpp"
#include "kafka/settings.hpp"
#include "mysql/login.hpp"

namespace crosstalk::controller {

// Where the ledger gets the spend from before it began.
enum class History { import, manual, none };

// For reading spend from Elasticsearch or a simulation file, in place of counting it.
struct Polling {
  bool is_on = false;
  Duration period;
  Duration stale_after;
  Duration lag_max;
};

struct AdGroupSettings {
  ad_groups::Rules rules;
  kafka::Settings kafka;
  std::string predicted_topic;
};

struct Settings {
  std::string region;
  mysql::Login login;
  budget::Zone zone;
  std::uint16_t link_port = 0;
  budget::IdCaps id_caps;
  std::size_t unstored_rows_max = 0;
  elastic::Settings elk;
  History history = History::import;
  Polling polling;
  AdGroupSettings ad_groups;
  bool predicts = true;
  budget::Policy policy;
  bool pauses_on_gap = true;
  Duration region_timeout = 1h;

  static Settings read(Config& config);
};

}  // namespace crosstalk::controller
