#pragma once

#include <string>

#include "daemon/config.hpp"

namespace crosstalk {

// The whole file. Throws with its name and the cause.
std::string read_file(const std::string& path);

// The named file or, if `named` is empty, config.json if it exists, else variables alone.
Config open_config(const std::string& named);

}  // namespace crosstalk
