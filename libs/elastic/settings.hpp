#pragma once

#include <string>

#include "budget/periods.hpp"
#include "core/money.hpp"
#include "http_client/client.hpp"

namespace crosstalk {
class Config;
}

namespace crosstalk::elastic {

// The settings under `elk`, and the two others that give its sums their meaning.
struct Settings {
  http_client::Settings wins_server;     // This region's.
  http_client::Settings roll_up_server;  // For all regions.
  std::string wins_index;
  std::string roll_up_index;  // Empty if the site has none.
  std::string daily_query;
  std::string total_query;
  std::string last_log_query;
  Money price_max;
  std::string simulation_file;
  budget::Zone zone;

  bool names_a_server() const { return !wins_server.url.empty(); }

  static Settings read(Config& config);
};

}  // namespace crosstalk::elastic
