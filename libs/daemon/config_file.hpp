#pragma once

#include <string>
#include <string_view>

#include "daemon/config.hpp"

namespace crosstalk {

// The named file, else $CROSSTALK_CONFIG, else config.json if it exists. Empty for none.
std::string config_path(const std::string& named);

// `json` with this process's variables, those given as NAME_FILE among them.
Config make_config(const std::string& path, std::string_view json);

// The file of config_path(), or variables alone.
Config open_config(const std::string& named);

}  // namespace crosstalk
