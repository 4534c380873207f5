#include "http_client/public_address.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "access/network.hpp"

namespace crosstalk::http_client {
namespace {

class Networks {
 public:
  Networks(std::initializer_list<std::string_view> texts) {
    for (const std::string_view text : texts) networks_.push_back(*Network::parse(text));
  }

  bool contain(std::string_view address) const {
    return std::ranges::any_of(networks_, [&](const Network& n) { return n.contains(address); });
  }

 private:
  std::vector<Network> networks_;
};

// The IPv4 address at the end of an IPv6 one.
std::string embedded_ipv4(std::string_view address) {
  std::array<unsigned char, 16> bytes{};
  inet_pton(AF_INET6, std::string{address}.c_str(), bytes.data());
  return fmt::format("{}.{}.{}.{}", bytes[12], bytes[13], bytes[14], bytes[15]);
}

}  // namespace

bool is_public_address(std::string_view address) {
  static const Networks nat64{"64:ff9b::/96"};
  static const Networks unicast{"0.0.0.0/1", "128.0.0.0/2", "192.0.0.0/3", "2000::/3"};
  // IANA's special-purpose ranges, and the address at which Azure's hosts serve their guests.
  static const Networks special{
      "0.0.0.0/8",      "10.0.0.0/8",    "100.64.0.0/10",  "127.0.0.0/8",     "168.63.129.16",
      "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24",   "192.0.2.0/24",    "192.88.99.0/24",
      "192.168.0.0/16", "198.18.0.0/15", "203.0.113.0/24", "198.51.100.0/24", "2001::/23",
      "2001:db8::/32",  "2002::/16",     "3fff::/20"};
  if (!is_ip_address(address)) return false;
  if (nat64.contain(address)) return is_public_address(embedded_ipv4(address));
  return unicast.contain(address) && !special.contain(address);
}

}  // namespace crosstalk::http_client
