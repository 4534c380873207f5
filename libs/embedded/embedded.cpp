#include "embedded/embedded.hpp"

#include <map>
#include <stdexcept>
#include <string>

namespace crosstalk::embedded {

std::string_view file(std::string_view path) {
  static const std::map<std::string_view, std::string_view> files{
#include "files.inc"
  };
  const auto found = files.find(path);
  if (found == files.end()) throw std::logic_error{"No file " + std::string{path}};
  return found->second;
}

}  // namespace crosstalk::embedded
