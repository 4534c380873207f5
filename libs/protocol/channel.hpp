#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/address.hpp"

namespace crosstalk {
class Config;
}

namespace crosstalk::protocol {

// RTB4FREE's "tcp://host:port&topic".
struct Channel {
  Address address;
  std::string topic;

  static std::optional<Channel> parse(std::string_view text);
};

// Where the store is, as its clients see it.
struct StoreChannels {
  Channel commands;   // Its address is where clients publish.
  Channel responses;  // Its address is where clients subscribe.
  std::uint16_t snapshot_port = 0;
  std::uint16_t lease_port = 0;

  static StoreChannels read(Config& config);
};

}  // namespace crosstalk::protocol
