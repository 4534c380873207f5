#pragma once

#include <string>

namespace crosstalk {

// The whole file. Throws with its name and the cause.
std::string read_file(const std::string& path);

}  // namespace crosstalk
