#pragma once

#include <optional>

#include "crawler/demand.hpp"
#include "crawler/pass.hpp"

namespace crosstalk::crawler {

// Crawling without end: a pass over the lists now and then, whatever has expired, and what lookups
// ask for. Use it on a loop that may block, and let that loop end before this does.
class Routine {
 public:
  // All four outlive this.
  Routine(Loop& loop, adstxt::Directory& directory, Demand& demand, const Settings& settings);

  Crawler& crawler() { return crawler_; }
  // Of the pass under way, else of the last one. Null without lists.
  const Pass::Progress* progress() const { return pass_ ? &pass_->progress() : nullptr; }

 private:
  void start_pass();
  void plan_next_pass();
  void serve_demand();
  void visit_expired();
  void follow(const Crawler::Visited& visited);

  Loop& loop_;
  adstxt::Directory& directory_;
  Demand& demand_;
  const Settings& settings_;
  Crawler crawler_;
  std::optional<Pass> pass_;
  bool is_sweeping_ = false;
  std::optional<adstxt::Entry> swept_;
  Timer pass_timer_;
  Timer demand_timer_;
  Timer sweep_timer_;
};

}  // namespace crosstalk::crawler
