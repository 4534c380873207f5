#include "daemon/file.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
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

void replace_file(const std::string& path, std::string_view content) {
  std::string draft = path + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  std::FILE* file = descriptor < 0 ? nullptr : fdopen(descriptor, "w");
  if (file == nullptr)
    throw std::system_error{errno, std::generic_category(), "Cannot write " + path};
  const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  if (std::fclose(file) == 0 && written && std::rename(draft.c_str(), path.c_str()) == 0) return;
  const int cause = errno;
  unlink(draft.c_str());
  throw std::system_error{cause, std::generic_category(), "Cannot write " + path};
}

}  // namespace crosstalk
