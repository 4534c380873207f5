#pragma once

#include <string>

#include "adstxt/policy.hpp"
#include "daemon/config.hpp"

namespace crosstalk::adstxt {

// Where the Directory is kept.
std::string read_folder(Config& config);
Policy read_policy(Config& config);

}  // namespace crosstalk::adstxt
