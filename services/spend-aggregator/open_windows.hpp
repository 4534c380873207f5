#pragma once

#include <map>
#include <string>

#include "job.hpp"

namespace crosstalk::aggregator {

// JSON of each partition's open windows, with their greatest sums so far.
std::string describe_open_windows(const Job& job,
                                  const std::map<std::int32_t, const windows::Tumbler*>& tumblers);

}  // namespace crosstalk::aggregator
