#pragma once

#include <optional>
#include <set>
#include <string>

#include "budget/feed.hpp"
#include "budget_link/messages.hpp"
#include "core/clock_watch.hpp"
#include "daemon/daemon.hpp"
#include "mysql/background.hpp"
#include "notebook/notebook.hpp"
#include "peers.hpp"
#include "settings.hpp"

namespace crosstalk::controller {

// Feeds the forecasts with spend-aggregator's bids, and keeps them in MySQL. They are stored with
// the bids' offsets, so after a restart the aggregator reads again what came since.
class Foresight {
 public:
  Foresight(Host& host, const Settings& settings);

  // Forgets everything, and with the fence of a book, reads what is stored.
  void start_over(std::optional<election::Fence> fence);
  bool is_ready() const { return is_loaded_ || !settings_.predicts; }

  budget::Forecasts& forecasts() { return *forecasts_; }
  std::optional<SteadyTime> bids_complete_at() const { return feed_.complete_at(); }

  // Gives the reply. Call these only while it is ready.
  budget_link::Message serve(const std::string& peer, const budget_link::Header& header,
                             const budget_link::FromAggregator& body, const wins::Prices& prices,
                             Now now);
  void note_wins(const std::vector<wins::Line>& lines, const wins::Prices& prices, WallTime now);
  void learn(const budget::View& view);

  // Call before using the forecasts, whose bids must not age when somebody sets the clock.
  void follow_clock(Now now);
  void each_second(SteadyTime now);
  // Tries once, and calls back either way.
  void store(const Task& done);

 private:
  void load();
  void copy(std::size_t campaigns_max);
  void copy_then_store(std::size_t turns);
  void report_losses();
  std::int64_t position(const wins::Partition& partition) const;

  const Settings& settings_;
  Metrics& metrics_;
  std::optional<budget::Forecasts> forecasts_{std::in_place};
  notebook::Positions positions_;
  budget::Feed feed_;
  Peers aggregators_;
  std::set<std::string> losing_;  // The campaigns with missing spend.
  std::set<std::string> winless_;

  std::int64_t generation_ = 0;  // A reading for an earlier one is dropped.
  std::optional<election::Fence> fence_;
  bool is_loaded_ = false;
  SteadyTime store_at_;
  notebook::Pages copied_;      // For the next store.
  bool must_copy_all_ = false;  // What a failed attempt held has to go again.
  Timer copier_;
  ClockWatch clock_;
  log::Outage store_fault_{"Storing what was learnt"};
  log::Outage bids_fault_{"The feed of bids"};
  mysql::Background database_;
};

}  // namespace crosstalk::controller
