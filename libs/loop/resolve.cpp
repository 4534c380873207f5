#include "loop/resolve.hpp"

#include <netdb.h>

#include <array>
#include <memory>

namespace crosstalk {

std::set<std::string> resolve(const std::string& host) {
  std::set<std::string> addresses;
  for (const int family : {AF_INET, AF_INET6}) {
    const addrinfo hints{.ai_family = family, .ai_socktype = SOCK_STREAM};
    addrinfo* first = nullptr;
    if (!addresses.empty() || getaddrinfo(host.c_str(), nullptr, &hints, &first) != 0) continue;
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner{first, freeaddrinfo};
    for (const addrinfo* each = first; each != nullptr; each = each->ai_next) {
      std::array<char, NI_MAXHOST> text{};
      if (getnameinfo(each->ai_addr, each->ai_addrlen, text.data(), text.size(), nullptr, 0,
                      NI_NUMERICHOST) == 0) {
        addresses.emplace(text.data());
      }
    }
  }
  return addresses;
}

}  // namespace crosstalk
