#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "access/network.hpp"

namespace crosstalk {

enum class Clearance {
  none,
  read,  // The read token is enough.
  full,
};

// Takes the same time wherever the two differ. An empty secret matches nothing.
bool is_secret(std::string_view given, std::string_view secret);

// Who may use a daemon's listeners.
struct Access {
  std::string password;  // Empty only where every listener is on loopback.
  std::string read_token;
  std::vector<Network> trusted_networks;

  // What the caller's address earns it, with no secret at all.
  Clearance of_address(std::string_view address) const;
  Clearance of_secret(std::string_view secret) const;
};

}  // namespace crosstalk
