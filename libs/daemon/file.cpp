#include "daemon/file.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <system_error>

namespace crosstalk {

std::string read_file(const std::string& path) {
  try {
    std::ifstream file;
    file.exceptions(std::ios::failbit);
    file.open(path, std::ios::binary);
    return {std::istreambuf_iterator<char>{file}, {}};
  } catch (const std::ios::failure&) {
    throw std::system_error{errno, std::generic_category(), "Cannot read " + path};
  }
}

Config open_config(const std::string& named) {
  if (named.empty() && !std::filesystem::exists("config.json")) {
    return Config{"settings", "{}", read_environment()};
  }
  const std::string path = named.empty() ? "config.json" : named;
  return Config{path, read_file(path), read_environment()};
}

}  // namespace crosstalk
