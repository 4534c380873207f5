#pragma once

#include <string>

#include "directory/directory.hpp"

// JSON objects for people and scripts.
namespace crosstalk::adstxt {

// Its records, variables and warnings.
std::string describe(const File& file, const Source& source);
// The same, and how its crawl went.
std::string describe(const Site& site, WallTime now);

}  // namespace crosstalk::adstxt
