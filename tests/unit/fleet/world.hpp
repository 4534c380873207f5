#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "fakes/bidder.hpp"
#include "fakes/campaigns.hpp"
#include "fleet/fleet.hpp"

// The real plan and fleet, over a fake clock and bidders that behave as stock ones do.
namespace crosstalk::fleet {

// With the faults of its link.
struct LinkedBidder : FakeBidder {
  bool alive = true;
  bool obeys = true;
  Duration command_delay = 1ms;
  Duration context_delay = 1ms;
  SteadyTime last_write_at;
  bool losing_writes = false;
};

class World : Wire {
 public:
  explicit World(unsigned seed = 0);

  LinkedBidder& add_bidder(const std::string& name);
  void restart(LinkedBidder& bidder);
  // Only what had been stored survives.
  void restart_manager();
  // Adds or replaces it. A new one may spend.
  void put(const campaign::Campaign& campaign);
  void remove(const std::string& id);
  void set_reason(const std::string& campaign, budget::Reason reason);
  void stop_creative(const std::string& campaign, const campaign::Creative& creative,
                     budget::Reason reason = budget::Reason::daily_budget_spent);

  // `check` runs at every step.
  void advance(Duration time, const std::function<void()>& check = {});
  const Bidder& view_of(const LinkedBidder& bidder) { return fleet_->bidders().at(bidder.name); }
  std::string reason(const std::string& campaign) const;
  WallTime wall() const { return from_epoch_ms(1'800'000'000'000) + now_.time_since_epoch(); }

  Memory memory;
  Orders orders{memory};
  Plan plan;
  double loss = 0;  // The share of messages that never arrive.
  bool database_up = true;
  int database_writes = 0;

 private:
  std::string next_id() override { return std::to_string(++ids_); }
  void send(const protocol::Command& command) override;
  void set(std::string_view key, std::string_view json, Duration life) override;

  bool lost() { return std::bernoulli_distribution{loss}(random_); }
  // Forgotten if the bidder restarts first.
  void later(LinkedBidder& bidder, Duration delay, std::function<void()> action);
  void report(LinkedBidder& bidder);
  void store_memory();
  void publish_campaigns();

  std::mt19937 random_;
  SteadyTime now_;
  int ids_ = 0;
  std::map<std::string, std::shared_ptr<const campaign::Campaign>> campaigns_;
  std::map<std::string, budget::Standing> standings_;
  std::map<std::pair<std::string, std::string>, std::string> database_;
  std::list<LinkedBidder> bidders_;
  std::multimap<SteadyTime, std::function<void()>> events_;
  std::optional<Fleet> fleet_;
};

}  // namespace crosstalk::fleet
