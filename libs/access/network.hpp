#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace crosstalk {

// A range of IPv4 or IPv6 addresses.
class Network {
 public:
  // "10.0.0.0/8", "fd00::/8", or one address.
  static std::optional<Network> parse(std::string_view text);

  bool contains(std::string_view address) const;

 private:
  std::array<std::uint8_t, 16> bytes_{};  // IPv4 is held in its IPv6-mapped form.
  int prefix_bits_ = 0;
};

bool is_ip_address(std::string_view text);
bool is_loopback(std::string_view address);

}  // namespace crosstalk
