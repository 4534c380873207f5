#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace crosstalk {

struct Address {
  std::string host;  // A name or an IP address, without brackets.
  std::uint16_t port = 0;

  // "host", "host:port" or "[::1]:port". A `default_port` of 0 makes the port required.
  static std::optional<Address> parse(std::string_view text, std::uint16_t default_port = 0);

  // "host:port", with an IPv6 address in brackets.
  std::string text() const;
  std::string tcp_url() const { return "tcp://" + text(); }

  bool operator==(const Address&) const = default;
};

}  // namespace crosstalk
