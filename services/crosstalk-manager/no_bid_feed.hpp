#pragma once

#include "daemon/daemon.hpp"
#include "fleet/no_bids.hpp"
#include "kafka/reader.hpp"
#include "settings.hpp"

namespace crosstalk::manager {

// Follows the bidders' `reasons` topic. Nothing else depends on it, so Kafka may be absent.
class NoBidFeed {
 public:
  NoBidFeed(Host& host, const Settings& settings);

  std::vector<fleet::NoBid> of(const std::string& campaign) const { return no_bids_.of(campaign); }

 private:
  void read();

  fleet::NoBids no_bids_;
  prometheus::Counter& left_out_;
  Timer next_read_;
  Timer sweep_;
  kafka::Reader reader_;
};

}  // namespace crosstalk::manager
