#pragma once

#include "api_route.hpp"
#include "budget_link/leader_link.hpp"
#include "catalog.hpp"
#include "commands.hpp"
#include "cost_columns.hpp"
#include "forwarder.hpp"
#include "helm.hpp"
#include "ledger_routes.hpp"
#include "log_stream.hpp"
#include "no_bid_feed.hpp"
#include "observer.hpp"
#include "waits.hpp"
#include "web/console.hpp"

namespace crosstalk::manager {

// Rows go to the helm, and the API and the console read from it.
class Manager : public Service {
 public:
  Manager(Host& host, const Settings& settings);

  std::vector<std::string> problems() const override;
  void drain(const Task& done) override { helm_.steering().drain(done); }

 private:
  void on_campaigns(fleet::Campaigns campaigns);
  void report_wins();

  Metrics& metrics_;
  Helm helm_;
  NoBidFeed no_bids_;
  Waits waits_;
  LogStream log_stream_;
  LedgerRoutes ledger_routes_;
  Forwarder forwarder_;
  std::optional<CostColumns> cost_columns_;
  ApiRoute api_;
  Observer observer_;
  std::unique_ptr<Console> console_;
  Catalog catalog_;
  const Parts parts_;
  std::optional<budget_link::LeaderLink> controllers_;
  Timer win_reports_;
};

}  // namespace crosstalk::manager
