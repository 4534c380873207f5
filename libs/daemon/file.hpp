#pragma once

#include <string>
#include <string_view>

#include "daemon/config.hpp"

namespace crosstalk {

// The whole file. Throws with its name and the cause.
std::string read_file(const std::string& path);

// The named file or, if `named` is empty, config.json if it exists, else variables alone.
Config open_config(const std::string& named);

// Readers see the old file or the new one, which only its owner may read. Throws as above.
void replace_file(const std::string& path, std::string_view content);

}  // namespace crosstalk
