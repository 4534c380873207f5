#include "daemon/address_list.hpp"

#include <fmt/core.h>

#include "daemon/config.hpp"

namespace crosstalk {

std::vector<Address> read_address_list(Config& config, std::string_view key,
                                       std::string_view fallback, std::uint16_t default_port) {
  std::vector<Address> addresses;
  for (const std::string& host : config.list(key, fallback)) {
    const std::optional<Address> address = Address::parse(host, default_port);
    if (!address) {
      config.reject(key, fmt::format("is \"{}\", but must be a host name or an IP address, or "
                                     "several with commas.",
                                     host));
    }
    addresses.push_back(address.value_or(Address{}));
  }
  return addresses;
}

std::string text_of(const std::vector<Address>& addresses) {
  std::string text;
  for (const Address& address : addresses) text += (text.empty() ? "" : ",") + address.text();
  return text;
}

}  // namespace crosstalk
