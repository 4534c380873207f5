#pragma once

#include <memory>

#include "simulation/traffic.hpp"

namespace crosstalk::simulation {

// From a bidder, through Kafka, to the rule.
constexpr Duration pipeline_lag = 30ms;

// A way to keep a budget. It sees bids and notices as they come, and never the market's settings.
// Times count from the start of the run, which is midnight.
class Rule {
 public:
  virtual ~Rule() = default;

  virtual void see_bid(const Request& /*bid*/) {}
  virtual void see_win(const Request& win, Duration now) = 0;
  // The share of requests to bid on from now. It is asked every 50 ms, and at due_at().
  virtual double decide(Duration now) = 0;
  virtual Duration due_at() const { return Duration::max(); }
};

// What a user tells the rule.
struct Brief {
  Money budget;
  Money bid_price;
  Pacing pacing = Pacing::fast;
  bool has_deals = false;
  Duration start{};  // Of the time that the budget is for.
  Duration length{};
};

// The code that spend-aggregator, budget-controller and the manager run.
std::unique_ptr<Rule> crosstalk_rule(const Brief& brief);
// Looks at the billed spend so often, and stops once that reaches the budget.
std::unique_ptr<Rule> polling_rule(const Brief& brief, Duration period, Duration phase);
// Agarwal et al., KDD 2014: bids on 10% of requests, and each minute on a tenth more or fewer.
std::unique_ptr<Rule> linkedin_rule(const Brief& brief);

}  // namespace crosstalk::simulation
