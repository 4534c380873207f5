#pragma once

#include <functional>
#include <vector>

#include "campaign_reader.hpp"
#include "core/backoff.hpp"
#include "daemon/daemon.hpp"
#include "mysql/background.hpp"
#include "settings.hpp"

namespace crosstalk::manager {

// Watches MySQL for changes to campaigns. While it is away, the last good ones stay in force.
// Callbacks run on the host's loop.
class Catalog {
 public:
  using OnChange = std::function<void(fleet::Campaigns)>;
  using Done = std::function<void(const mysql::Background::Fault&)>;
  using Depth = CampaignReader::Depth;

  Catalog(Host& host, const Settings& settings, OnChange on_change);

  // Calls back once everything committed before this call has been passed to `on_change`.
  void refresh(Depth depth, Done done);

  bool loaded() const { return loaded_; }
  bool failing() const { return outage_.ongoing(); }

 private:
  void read();
  void finish(const mysql::Background::Fault& fault, const std::vector<Done>& waiters);

  OnChange on_change_;
  prometheus::Counter& failures_;
  prometheus::Gauge& read_seconds_;
  log::Outage outage_{"Reading campaigns"};
  Backoff retry_{250ms, 2s};
  Timer timer_;
  std::vector<Done> waiters_;
  Depth depth_ = Depth::changes;
  bool reading_ = false;
  bool loaded_ = false;
  CampaignReader reader_;  // Only the background thread uses it.
  mysql::Background database_;
};

}  // namespace crosstalk::manager
