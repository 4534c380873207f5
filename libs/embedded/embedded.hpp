#pragma once

#include <string_view>

namespace crosstalk::embedded {

// A file as it was at build time, by its path in the checkout. CMakeLists.txt here says which
// files are built in. Any other path throws.
std::string_view file(std::string_view path);

}  // namespace crosstalk::embedded
