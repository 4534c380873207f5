#pragma once

#include "campaign_file/sheet.hpp"
#include "campaign_file/yaml.hpp"

namespace crosstalk::campaign_file {

// Every row but its bookkeeping, as a file that plan() finds nothing to change for.
Node describe(const Sheets& sheets);

}  // namespace crosstalk::campaign_file
