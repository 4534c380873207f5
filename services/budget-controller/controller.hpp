#pragma once

#include <optional>
#include <string>

#include "ad_group_desk.hpp"
#include "budget/feed.hpp"
#include "budget_link/messages.hpp"
#include "daemon/daemon.hpp"
#include "foresight.hpp"
#include "keeper.hpp"
#include "managers.hpp"
#include "opener.hpp"
#include "peers.hpp"
#include "settings.hpp"
#include "slice_keeper.hpp"
#include "zeromq/link.hpp"

namespace crosstalk::controller {

// Books consumers' batches, and has each one judged before it takes the next.
class Controller : public Service {
 public:
  Controller(Host& host, Settings settings);

  std::vector<std::string> problems() const override;
  void drain(const Task& done) override;

 private:
  void receive(const std::string& peer, std::string_view bytes);
  void serve_consumer(const std::string& peer, const budget_link::Header& header,
                      const budget_link::FromConsumer& body, Now now);
  budget_link::Placement place(const wins::Partition& partition, WallTime now);
  bool take(const budget_link::Report& report, std::optional<SteadyTime> sent_at, WallTime now);
  void tell(const std::string& peer, Peers::Peer& consumer, budget_link::ToConsumer body);
  void serve_aggregator(const std::string& peer, const budget_link::Header& header,
                        const budget_link::FromAggregator& body, Now now);
  std::optional<Money> release(const std::string& campaign);
  void note_prices(const std::vector<CampaignTerms>& terms);

  void on_new_epoch();
  void on_new_book();
  void on_news();
  void each_second();
  void watch_feed(Now now);
  void judge(Now now);
  std::optional<Evidence> evidence();

  Host& host_;
  const Settings settings_;
  prometheus::Counter& batches_taken_;
  prometheus::Counter& batches_refused_;
  prometheus::Counter& wins_booked_;
  prometheus::Gauge& feed_age_;

  SteadyTime started_at_ = read_clocks().steady;  // Or began to lead.
  budget::Feed feed_;
  Peers consumers_;
  bool draining_ = false;
  log::Outage link_fault_{"The link"};
  log::Outage feed_fault_{"The feed of wins"};

  // Listening comes before the ledger, so that a second copy on one machine ends untouched.
  zeromq::LinkServer link_;
  Leadership leadership_{host_, settings_, [this] { on_new_epoch(); }};
  Managers managers_{host_.loop, link_, settings_.policy, [this] { judge(read_clocks()); }};
  Foresight foresight_{host_, settings_};
  SliceKeeper slices_{host_, settings_, [this] { judge(read_clocks()); },
                      [this] { managers_.judge_all_anew(); }};
  Timer ticker_{host_.loop};
  AdGroupDesk ad_groups_{host_, settings_, leadership_, link_};
  Keeper keeper_;
  Opener opener_{host_, settings_, leadership_, keeper_, [this] { return feed_.complete_at(); }};
};

}  // namespace crosstalk::controller
