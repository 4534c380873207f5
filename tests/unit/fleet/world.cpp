#include "world.hpp"

namespace crosstalk::fleet {

using protocol::Command;
using protocol::Response;

World::World(unsigned seed)
    : plan{orders,
           [this](const std::string& id) -> const budget::Standing& { return standings_[id]; },
           [this](const std::string& id) {
             if (fleet_) fleet_->review(id);
           }},
      random_{seed} {
  restart_manager();
}

LinkedBidder& World::add_bidder(const std::string& name) {
  LinkedBidder& bidder = bidders_.emplace_back();
  bidder.name = name;
  restart(bidder);
  return bidder;
}

void World::restart(LinkedBidder& bidder) {
  bidder.name = std::exchange(bidder, {}).name;
  bidder.origin = next_id();
  bidder.later = std::bind_front(&World::later, this, std::ref(bidder));
  bidder.respond = [this, &bidder](const Response& response) {
    if (!lost()) later(bidder, 1ms, [this, response] { fleet_->on_response(response, now_); });
  };
  later(bidder, 1ms, [this, &bidder] { report(bidder); });
}

void World::restart_manager() {
  fleet_.reset();
  memory = {};
  std::vector<Memory::Entry> stored;
  for (const auto& [place, value] : database_) {
    if (!value.empty()) stored.push_back({place.first, place.second, value});
  }
  memory.load(stored);
  plan.review_all(wall());
  fleet_.emplace(Surroundings{*this, plan, orders, memory}, "accountingsystem", now_);
}

void World::put(const campaign::Campaign& campaign) {
  standings_.try_emplace(campaign.id,
                         budget::Standing{.campaign = {.reason = budget::Reason::run}});
  campaigns_[campaign.id] = compiled(campaign);
  publish_campaigns();
}

void World::remove(const std::string& id) {
  campaigns_.erase(id);
  publish_campaigns();
}

void World::publish_campaigns() {
  Campaigns all;
  for (const auto& [id, campaign] : campaigns_) all.push_back(campaign);
  plan.set_campaigns(all, wall());
}

void World::set_reason(const std::string& campaign, budget::Reason reason) {
  standings_[campaign] = {.campaign = {reason, *Money::parse("9"), *Money::parse("8")}};
  plan.review(campaign, wall());
}

void World::stop_creative(const std::string& campaign, const campaign::Creative& creative,
                          budget::Reason reason) {
  standings_[campaign].stopped_creatives.push_back(
      {creative.id, creative.kind, {reason, *Money::parse("2"), *Money::parse("2")}});
  plan.review(campaign, wall());
}

void World::advance(Duration time, const std::function<void()>& check) {
  for (const SteadyTime end = now_ + time; now_ < end; now_ += 10ms) {
    while (!events_.empty() && events_.begin()->first <= now_) {
      events_.extract(events_.begin()).mapped()();
    }
    plan.advance(wall());
    fleet_->step(now_);
    store_memory();
    if (check) check();
  }
}

std::string World::reason(const std::string& campaign) const {
  return obstacles_to(plan.situation(*plan.find(campaign), wall())).text();
}

void World::store_memory() {
  for (const auto& [section, key, value] : memory.take_changes()) {
    ++database_writes;
    if (database_up) database_[{section, key}] = value;
  }
  memory.finish_storing(database_up);
}

void World::later(LinkedBidder& bidder, Duration delay, std::function<void()> action) {
  events_.emplace(now_ + delay, [&bidder, origin = bidder.origin, action = std::move(action)] {
    if (bidder.alive && bidder.origin == origin) action();
  });
}

void World::send(const Command& command) {
  for (LinkedBidder& bidder : bidders_) {
    if ((!command.to.empty() && command.to != bidder.name) || !bidder.obeys || lost()) continue;
    later(bidder, bidder.command_delay, [&bidder, command] { bidder.obey(command); });
  }
}

void World::set(std::string_view key, std::string_view json_text, Duration /*life*/) {
  for (LinkedBidder& bidder : bidders_) {
    // As on a broken connection, writes made together are lost together.
    if (std::exchange(bidder.last_write_at, now_) != now_) bidder.losing_writes = lost();
    if (bidder.losing_writes) continue;
    later(bidder, bidder.context_delay,
          [&bidder, key = std::string{key}, value = std::string{json_text}] {
            bidder.keys[key] = value;
          });
  }
}

void World::report(LinkedBidder& bidder) {
  if (!lost()) fleet_->on_status(bidder.status(), now_);
  later(bidder, 15s, [this, &bidder] { report(bidder); });
}

}  // namespace crosstalk::fleet
