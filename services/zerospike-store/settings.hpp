#pragma once

#include <filesystem>
#include <string>

#include "daemon/config.hpp"
#include "protocol/channel.hpp"
#include "store/relay.hpp"

namespace crosstalk::store {

struct Settings {
  std::string listen;  // For the three ports that take no password.
  protocol::StoreChannels channels;
  std::filesystem::path file;
  RelaySettings relay;

  static Settings read(Config& config);
};

}  // namespace crosstalk::store
