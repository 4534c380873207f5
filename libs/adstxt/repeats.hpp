#pragma once

#include <vector>

#include "adstxt/file.hpp"

namespace crosstalk::adstxt {

// Leaves the first record of each identity, with the first certification id that any of them has.
// The others go to `removed`, unless that is null.
void merge_repeats(std::vector<Record>& records, std::vector<Record>* removed);

}  // namespace crosstalk::adstxt
