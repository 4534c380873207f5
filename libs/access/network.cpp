#include "access/network.hpp"

#include <arpa/inet.h>

#include <string>

#include "core/text.hpp"

namespace crosstalk {

std::optional<Network> Network::parse(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::string address{text.substr(0, slash)};
  const bool ipv4 = address.find(':') == std::string::npos;
  const int address_bits = ipv4 ? 32 : 128;
  const auto prefix =
      slash == std::string_view::npos ? address_bits : parse_number<int>(text.substr(slash + 1));

  Network network;
  const std::string ipv6 = ipv4 ? "::ffff:" + address : address;
  if (inet_pton(AF_INET6, ipv6.c_str(), network.bytes_.data()) != 1) return std::nullopt;
  if (ipv4 && address.find('.') == std::string::npos) return std::nullopt;
  if (!prefix || *prefix < 0 || *prefix > address_bits) return std::nullopt;
  network.prefix_bits_ = 128 - address_bits + *prefix;
  return network;
}

bool Network::contains(std::string_view address) const {
  const auto other = parse(address);
  if (!other || other->prefix_bits_ < prefix_bits_) return false;
  for (int bit = 0; bit < prefix_bits_; ++bit) {
    if (((bytes_.at(bit / 8) ^ other->bytes_.at(bit / 8)) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

bool is_ip_address(std::string_view text) {
  return text.find('/') == std::string_view::npos && Network::parse(text);
}

bool is_loopback(std::string_view address) {
  return Network::parse("127.0.0.0/8")->contains(address) ||
         Network::parse("::1")->contains(address);
}

}  // namespace crosstalk
