#pragma once

#include <functional>
#include <string>

#include "kafka/reader.hpp"

namespace crosstalk::kafka {

// Visits what a topic holds now, until `visit` gives false. It joins no group. It blocks, and
// throws if the brokers are silent for `patience`.
void scan(const Settings& settings, const std::string& topic, Duration patience,
          const std::function<bool(const Event&)>& visit);

}  // namespace crosstalk::kafka
