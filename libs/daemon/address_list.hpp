#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/address.hpp"

namespace crosstalk {

class Config;

// A setting that lists hosts, each with an optional port.
std::vector<Address> read_address_list(Config& config, std::string_view key,
                                       std::string_view fallback, std::uint16_t default_port);

// "host:port,host:port".
std::string text_of(const std::vector<Address>& addresses);

}  // namespace crosstalk
