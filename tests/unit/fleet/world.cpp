#include "world.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text.hpp"

namespace crosstalk::fleet {

using nlohmann::json;
using protocol::Command;
using protocol::Response;
using protocol::Verb;

Money cpm(const char* text) { return Money::parse_cpm(text).value(); }

campaign::Creative banner(const std::string& id, const char* price) {
  return {.id = id, .price = cpm(price), .json_members = R"("impid":")" + id + '"'};
}

campaign::Creative video(const std::string& id, const char* price) {
  campaign::Creative creative = banner(id, price);
  creative.kind = CreativeKind::video;
  return creative;
}

campaign::Creative with_deals(campaign::Creative creative) {
  creative.has_deals = true;
  creative.json_members += R"(,"deals":[{"id":"d","price":9.0}])";
  return creative;
}

campaign::Campaign runnable(const std::string& id, std::vector<campaign::Creative> creatives) {
  return {.id = id,
          .name = "first",
          .runnable = true,
          .has_target = true,
          .creatives = std::move(creatives)};
}

bool FakeBidder::bids_on(const std::string& campaign) const {
  return !stopped && campaigns.contains(campaign) &&
         std::ranges::any_of(campaigns.at(campaign).creatives, [](const Creative& creative) {
           return creative.has_deals || creative.price > Money{};
         });
}

std::vector<Money> FakeBidder::prices(const std::string& campaign) const {
  std::vector<Money> all;
  if (!campaigns.contains(campaign)) return all;
  for (const Creative& creative : campaigns.at(campaign).creatives) all.push_back(creative.price);
  return all;
}

std::ptrdiff_t FakeBidder::count(Verb verb) const {
  return std::ranges::count(received, verb, &Command::verb);
}

World::World(unsigned seed)
    : plan{orders,
           [this](const std::string& id) -> const budget::Standing& { return standings_[id]; },
           [this](const std::string& id) {
             if (fleet_) fleet_->review(id);
           }},
      random_{seed} {
  restart_manager();
}

FakeBidder& World::add_bidder(const std::string& name) {
  FakeBidder& bidder = bidders_.emplace_back(FakeBidder{.name = name});
  restart(bidder);
  return bidder;
}

void World::restart(FakeBidder& bidder) {
  bidder = {.name = bidder.name, .origin = next_id()};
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

void World::put(campaign::Campaign campaign) {
  campaign.json_members = R"("adId":")" + campaign.id + R"(","name":")" + campaign.name + '"';
  standings_.try_emplace(campaign.id,
                         budget::Standing{.campaign = {.reason = budget::Reason::run}});
  campaigns_[campaign.id] = std::make_shared<const campaign::Campaign>(campaign);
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

void World::announce_start(FakeBidder& bidder) {
  bidder.stopped = false;
  answer(bidder, {.kind = Response::Kind::started});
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

void World::later(FakeBidder& bidder, Duration delay, std::function<void()> action) {
  events_.emplace(now_ + delay, [&bidder, origin = bidder.origin, action = std::move(action)] {
    if (bidder.alive && bidder.origin == origin) action();
  });
}

void World::send(const Command& command) {
  for (FakeBidder& bidder : bidders_) {
    if ((!command.to.empty() && command.to != bidder.name) || !bidder.obeys || lost()) continue;
    later(bidder, bidder.command_delay, [this, &bidder, command] { obey(bidder, command); });
  }
}

void World::set(std::string_view key, std::string_view json_text, Duration /*life*/) {
  for (FakeBidder& bidder : bidders_) {
    // As on a broken connection, writes made together are lost together.
    if (std::exchange(bidder.last_write_at, now_) != now_) bidder.losing_writes = lost();
    if (bidder.losing_writes) continue;
    later(bidder, bidder.context_delay,
          [&bidder, key = std::string{key}, value = std::string{json_text}] {
            bidder.keys[key] = value;
          });
  }
}

void World::obey(FakeBidder& bidder, const Command& command) {
  bidder.received.push_back(command);
  Response response{.id = command.id};
  switch (command.verb) {
    case Verb::add_campaign:
    case Verb::add_campaigns:
      return add(bidder, command);
    case Verb::delete_campaign:
      response.ok = bidder.campaigns.contains(command.target);
      return reload(bidder, response,
                    [&bidder, command] { bidder.campaigns.erase(command.target); });
    case Verb::stop_bidder:
    case Verb::start_bidder:
      bidder.stopped = command.verb == Verb::stop_bidder;
      response.kind = bidder.stopped ? Response::Kind::stopped : Response::Kind::started;
      break;
    case Verb::set_price:
      response.ok = false;
      if (!bidder.campaigns.contains(command.name)) break;
      for (FakeBidder::Creative& creative : bidder.campaigns[command.name].creatives) {
        if (creative.id != command.target) continue;
        creative.price = command.price;
        response.ok = true;
      }
      break;
    case Verb::get_price:
      if (const auto prices = bidder.prices(std::string{split(command.target, '/')[0]});
          !prices.empty()) {
        response.price = prices.front();
      }
      break;
    case Verb::set_weights:
      if (bidder.campaigns.contains(command.name))
        bidder.campaigns[command.name].weights = command.target;
      break;
    case Verb::list_campaigns:
      for (const auto& [id, campaign] : bidder.campaigns) response.target += id + ' ';
      break;
    case Verb::list_members:
      for (const json& name :
           json::parse(bidder.keys.try_emplace("bidderspool", "[]").first->second)) {
        response.target += name.get<std::string>() + ' ';
      }
      break;
    case Verb::load_list:
    case Verb::get_weights:
      break;
  }
  answer(bidder, response);
}

void World::add(FakeBidder& bidder, const Command& command) {
  std::map<std::string, FakeBidder::Campaign> found;
  const auto ids = split(command.target, ',');
  for (const json& campaign :
       json::parse(bidder.keys.try_emplace("users-database", "[]").first->second)) {
    const std::string id = campaign["adId"];
    if (bidder.refuses_adds || std::ranges::count(ids, id) == 0) continue;
    found[id].name = campaign["name"];
    for (const json& creative : campaign["creatives"]) {
      found[id].creatives.push_back(
          {creative["impid"], cpm(creative["price"].dump().c_str()), creative.contains("deals")});
    }
  }
  reload(bidder, {.id = command.id, .ok = ids.size() > 1 || !found.empty()}, [&bidder, found] {
    for (const auto& [id, campaign] : found) bidder.campaigns[id] = campaign;
  });
}

void World::reload(FakeBidder& bidder, Response response, std::function<void()> change) {
  ++bidder.reloads_under_way;
  later(bidder, 1s, std::move(change));
  later(bidder, 1500ms, [this, &bidder, response = std::move(response)] {
    --bidder.reloads_under_way;
    bidder.stopped = false;
    answer(bidder, response);
  });
}

void World::answer(FakeBidder& bidder, Response response) {
  response.bidder = bidder.name;
  if (!lost()) later(bidder, 1ms, [this, response] { fleet_->on_response(response, now_); });
}

void World::report(FakeBidder& bidder) {
  Status status{
      .name = bidder.name, .origin = bidder.origin, .stopped = bidder.stopped, .json = "{}"};
  for (const auto& [id, campaign] : bidder.campaigns) status.campaigns.push_back(id);
  if (!lost()) fleet_->on_status(status, now_);
  later(bidder, 15s, [this, &bidder] { report(bidder); });
}

}  // namespace crosstalk::fleet
