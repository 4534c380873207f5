#pragma once

#include "kafka/settings.hpp"

namespace crosstalk::kafka {

// Whether the first broker to answer still speaks the protocol of Kafka 0.10.1, as a stock bidder
// does. Blocks for a few seconds at most, and throws with the cause if none answers.
bool serves_stock_bidders(const Settings& settings);

}  // namespace crosstalk::kafka
