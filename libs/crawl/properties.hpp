#pragma once

#include <map>
#include <string>
#include <string_view>

namespace crosstalk::crawl {

using Properties = std::map<std::string, std::string>;

// A Java properties file, with its continued lines and escapes.
Properties read_properties(std::string_view bytes);

}  // namespace crosstalk::crawl
