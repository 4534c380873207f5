#pragma once

#include <cstdint>
#include <filesystem>

#include "core/address.hpp"
#include "daemon/config.hpp"
#include "store/relay.hpp"

namespace crosstalk::store {

struct Settings {
  Address publish_address;
  Address subscribe_address;
  Address snapshot_address;
  std::uint16_t lease_port = 0;
  std::size_t buffer_bytes_max = 0;  // For each of the two ZeroMQ ports.
  std::filesystem::path file;
  RelaySettings relay;

  static Settings read(Config& config);
};

}  // namespace crosstalk::store
