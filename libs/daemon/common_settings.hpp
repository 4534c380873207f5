#pragma once

#include <string>

#include "access/access.hpp"
#include "daemon/config.hpp"
#include "log/log.hpp"

namespace crosstalk {

// The settings of every daemon.
struct CommonSettings {
  std::string listen;
  Access access;
  log::Settings log;

  static CommonSettings read(Config& config);
};

// An IP address to listen on.
std::string read_listen_address(Config& config, std::string_view key, std::string_view fallback);

std::string read_region(Config& config);

}  // namespace crosstalk
