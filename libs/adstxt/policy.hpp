#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/time.hpp"

namespace crosstalk::adstxt {

// The system of each exchange connection, by the exchange's name in lower case.
using Exchanges = std::map<std::string, std::string, std::less<>>;

// What the standard leaves to the buyer.
struct Policy {
  // A copy that no fetch has confirmed for longer counts as no file.
  Duration age_max = Duration::max();
  // With their subdomains. Anybody can put up a page that claims another's app, so only these
  // stores' listings are believed.
  std::vector<std::string> app_stores;
  Exchanges exchanges;
};

}  // namespace crosstalk::adstxt
