#pragma once

#include "api_route.hpp"
#include "budget_link/client.hpp"
#include "catalog.hpp"
#include "cost_columns.hpp"
#include "forwarder.hpp"
#include "ledger_routes.hpp"
#include "log_stream.hpp"
#include "no_bid_feed.hpp"
#include "observer.hpp"
#include "steering.hpp"
#include "waits.hpp"
#include "web/console.hpp"

namespace crosstalk::manager {

// Rows and permissions go into the plan; the steering and the API read from it.
class Manager : public Service {
 public:
  Manager(Host& host, const Settings& settings);

  std::vector<std::string> problems() const override;
  void drain(const Task& done) override { steering_.drain(done); }

 private:
  void on_campaigns(fleet::Campaigns campaigns);
  bool is_informed();

  Metrics& metrics_;
  fleet::Memory memory_;
  fleet::Orders orders_{memory_};
  fleet::Plan plan_;
  budget_link::Client budgets_;
  MemoryKeeper keeper_;
  Steering steering_;
  NoBidFeed no_bids_;
  Waits waits_;
  LogStream log_stream_;
  LedgerRoutes ledger_routes_;
  Forwarder forwarder_;
  std::optional<CostColumns> cost_columns_;
  ApiRoute api_;
  Observer observer_;
  std::unique_ptr<Console> console_;
  SteadyTime informed_by_ = SteadyTime::max();
  Catalog catalog_;
};

}  // namespace crosstalk::manager
