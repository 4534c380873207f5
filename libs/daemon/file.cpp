#include "daemon/file.hpp"

#include <cerrno>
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

}  // namespace crosstalk
