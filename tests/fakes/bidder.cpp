#include "fakes/bidder.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "fakes/campaigns.hpp"

namespace crosstalk::fleet {

using nlohmann::json;
using protocol::Command;
using protocol::Response;
using protocol::Verb;

bool FakeBidder::bids_on(const std::string& campaign, const std::string& creative_id) const {
  return !stopped && campaigns.contains(campaign) &&
         std::ranges::any_of(campaigns.at(campaign).creatives, [&](const Creative& creative) {
           return creative.bids() && (creative_id.empty() || creative.id == creative_id);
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

Status FakeBidder::status() const {
  Status status{.name = name, .origin = origin, .stopped = stopped, .json = "{}"};
  for (const auto& [id, campaign] : campaigns) status.campaigns.push_back(id);
  return status;
}

void FakeBidder::announce(bool is_stopped) {
  stopped = is_stopped;
  reply({.kind = stopped ? Response::Kind::stopped : Response::Kind::started});
}

void FakeBidder::obey(const Command& command) {
  received.push_back(command);
  Response response{.id = command.id};
  switch (command.verb) {
    case Verb::add_campaign:
    case Verb::add_campaigns:
      return add(command);
    case Verb::delete_campaign:
      response.ok = campaigns.contains(command.target);
      return reload(response, [this, command] { campaigns.erase(command.target); });
    case Verb::stop_bidder:
    case Verb::start_bidder:
      stopped = command.verb == Verb::stop_bidder || (stopped && !has_deadman_key);
      response.kind =
          stopped || !has_deadman_key ? Response::Kind::stopped : Response::Kind::started;
      break;
    case Verb::set_price:
      response.ok = false;
      if (!campaigns.contains(command.name)) break;
      for (Creative& creative : campaigns[command.name].creatives) {
        if (creative.id != command.target) continue;
        creative.price = command.price;
        response.ok = true;
      }
      break;
    case Verb::get_price:
      if (const auto held = prices(std::string{split(command.target, '/')[0]}); !held.empty()) {
        response.price = held.front();
      }
      break;
    case Verb::set_weights:
      if (campaigns.contains(command.name)) campaigns[command.name].weights = command.target;
      break;
    case Verb::list_campaigns:
      for (const auto& [id, campaign] : campaigns) response.target += id + ' ';
      break;
    case Verb::list_members:
      for (const json& name : json::parse(keys.try_emplace("bidderspool", "[]").first->second)) {
        response.target += name.get<std::string>() + ' ';
      }
      break;
    case Verb::list_lists:
      response.target = lists;
      break;
    case Verb::load_list:
    case Verb::get_weights:
      break;
  }
  reply(response);
}

void FakeBidder::add(const Command& command) {
  std::map<std::string, Campaign> found;
  const auto ids = split(command.target, ',');
  for (const json& campaign : json::parse(keys.try_emplace("users-database", "[]").first->second)) {
    const std::string id = campaign["adId"];
    if (refuses_adds || std::ranges::count(ids, id) == 0) continue;
    found[id].name = campaign["name"];
    for (const json& creative : campaign["creatives"]) {
      found[id].creatives.push_back(
          {creative["impid"], cpm(creative["price"].dump().c_str()), creative.contains("deals")});
    }
  }
  reload({.id = command.id, .ok = ids.size() > 1 || !found.empty()}, [this, found] {
    for (const auto& [id, campaign] : found) campaigns[id] = campaign;
  });
}

void FakeBidder::reload(Response response, std::function<void()> change) {
  ++reloads_under_way;
  later(1s, std::move(change));
  later(1500ms, [this, response = std::move(response)] {
    --reloads_under_way;
    stopped = false;
    reply(response);
  });
}

void FakeBidder::reply(Response response) const {
  response.bidder = name;
  respond(response);
}

}  // namespace crosstalk::fleet
