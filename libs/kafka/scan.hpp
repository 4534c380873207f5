#pragma once

#include <functional>
#include <string>

#include "kafka/reader.hpp"

namespace crosstalk::kafka {

// Visits what a topic holds now, until `visit` gives false. It joins no group. It blocks, and
// throws if the brokers are silent for `patience`. A `tail` above 0 keeps it to so many offsets at
// the end of each partition.
void scan(const Settings& settings, const std::string& topic, Duration patience,
          const std::function<bool(const Event&)>& visit, std::int64_t tail = 0);

}  // namespace crosstalk::kafka
