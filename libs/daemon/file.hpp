#pragma once

#include <string>
#include <string_view>

namespace crosstalk {

// The whole file. Throws with its name and the cause.
std::string read_file(const std::string& path, std::size_t size_max_mib = 1024);

// Readers see the old file or the new one, which only its owner may read. Throws as above.
void replace_file(const std::string& path, std::string_view content);

}  // namespace crosstalk
