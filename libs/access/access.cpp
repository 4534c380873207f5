#include "access/access.hpp"

#include <algorithm>

namespace crosstalk {

bool is_secret(std::string_view given, std::string_view secret) {
  if (secret.empty()) return false;
  std::size_t difference = given.size() ^ secret.size();
  for (std::size_t at = 0; at < given.size(); ++at) {
    difference |= static_cast<unsigned char>(given[at] ^ secret[at % secret.size()]);
  }
  return difference == 0;
}

Clearance Access::of_address(std::string_view address) const {
  const auto holds_it = [address](const Network& network) { return network.contains(address); };
  return password.empty() || std::ranges::any_of(trusted_networks, holds_it) ? Clearance::full
                                                                             : Clearance::none;
}

Clearance Access::of_secret(std::string_view secret) const {
  if (is_secret(secret, password)) return Clearance::full;
  return is_secret(secret, read_token) ? Clearance::read : Clearance::none;
}

}  // namespace crosstalk
