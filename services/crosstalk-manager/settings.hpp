#pragma once

#include <string>

#include "campaign/compile.hpp"
#include "mysql/login.hpp"
#include "protocol/channel.hpp"

namespace crosstalk::manager {

struct Settings {
  campaign::Site site;
  mysql::Login database;
  protocol::StoreChannels store;
  std::string controller;
  std::string sender;  // The `from` of commands.
  std::string deadman_key;

  static Settings read(Config& config);
};

}  // namespace crosstalk::manager
