#pragma once

#include <nlohmann/json_fwd.hpp>

#include "crawler/pass.hpp"

namespace crosstalk::crawler {

// By name, without those that are zero.
nlohmann::json json_of(const OutcomeCounts& counts);
nlohmann::json json_of(const Pass::Progress& progress);

}  // namespace crosstalk::crawler
