#include "fleet/tuner.hpp"

#include <algorithm>

namespace crosstalk::fleet {
namespace {

using protocol::Verb;

constexpr Duration patience = 1s;
constexpr Duration second_look_delay = 4s;

// The answers of all bidders must be read within their patience, or all would be asked for again.
std::size_t room_in(std::size_t fleet_size) {
  return std::clamp<std::size_t>(2048 / fleet_size, 4, 64);
}

// Once round, from after `last`, until `serve` says that there is no room.
void serve_in_turn(const std::set<std::string>& campaigns, std::string& last, const auto& serve) {
  auto next = campaigns.upper_bound(last);
  for (std::size_t left = campaigns.size(); left > 0; --left) {
    if (next == campaigns.end()) next = campaigns.begin();
    if (!serve(*next)) return;
    last = *next++;
  }
}

}  // namespace

void Tuner::send_pauses(SteadyTime now, std::size_t fleet_size) {
  const std::size_t unanswered_max = room_in(fleet_size);
  std::erase_if(second_looks_, [now](const auto& entry) {
    const auto& [due_at, doubt] = entry.second;
    if (due_at <= now) doubt();
    return due_at <= now;
  });
  serve_in_turn(holdings_.backlog().pauses, last_paused_, [&](const std::string& campaign) {
    if (unanswered_.size() >= unanswered_max) return false;
    for (const PriceChange& change : holdings_.difference(campaign).prices) {
      if (change.price == Money{} && unanswered_.size() < unanswered_max)
        set_price(campaign, change, now);
    }
    return true;
  });
}

void Tuner::send_adjustments(SteadyTime now, std::size_t fleet_size) {
  // Only part of the room, so that they never hold up a pause.
  const std::size_t unanswered_adjustments_max = room_in(fleet_size) / 2;
  serve_in_turn(holdings_.backlog().adjustments, last_adjusted_, [&](const std::string& campaign) {
    if (unanswered_.size() >= unanswered_adjustments_max) return false;
    if (reloading_.contains(campaign)) return true;
    const Difference difference = holdings_.difference(campaign);
    if (difference.weights) set_weights(campaign, *difference.weights, now);
    for (const std::string& creative : difference.checks) check_price(campaign, creative, now);
    for (const PriceChange& change : difference.prices) {
      if (unanswered_.size() < unanswered_adjustments_max) set_price(campaign, change, now);
    }
    return true;
  });
}

void Tuner::begin_reload(const std::string& campaign) { reloading_[campaign] = false; }

bool Tuner::end_reload(const std::string& campaign) {
  bool repriced = reloading_.extract(campaign).mapped();
  for (auto& [knob, crossed] : unanswered_) {
    if (knob.first == campaign) repriced = crossed = true;
  }
  return repriced;
}

void Tuner::set_price(const std::string& campaign, const PriceChange& change, SteadyTime now) {
  turn(
      {campaign, change.creative},
      {.verb = Verb::set_price, .name = campaign, .target = change.creative, .price = change.price},
      now, [change](Holding& holding, bool obeyed) {
        holding.quotes[change.creative] = {change.price, change.price};
        if (!obeyed) holding.quotes.erase(change.creative);
      });
}

void Tuner::check_price(const std::string& campaign, const std::string& creative, SteadyTime now) {
  const Knob knob{campaign, creative};
  if (!unanswered_.emplace(knob, false).second) return;
  requests_.ask({.verb = Verb::get_price, .target = campaign + '/' + creative}, now + patience,
                [this, knob](const protocol::Response* answer) {
                  if (unanswered_.extract(knob).mapped() || answer == nullptr) return;
                  holdings_.change(knob.first, [&](Holding& holding) {
                    // The bidder gives the price of the first creative with that id.
                    const auto quote = holding.quotes.extract(knob.second);
                    if (quote && quote.mapped().banner == answer->price)
                      holding.quotes[knob.second] = quote.mapped();
                    holding.unchecked.erase(knob.second);
                  });
                });
}

void Tuner::set_weights(const std::string& campaign, const std::string& weights, SteadyTime now) {
  turn({campaign, ""}, {.verb = Verb::set_weights, .name = campaign, .target = weights}, now,
       [weights](Holding& holding, bool obeyed) { holding.weights = obeyed ? weights : "?"; });
}

void Tuner::turn(const Knob& knob, protocol::Command command, SteadyTime now,
                 const std::function<void(Holding&, bool)>& record) {
  if (!unanswered_.emplace(knob, false).second) return;
  const std::string& campaign = knob.first;
  if (reloading_.contains(campaign)) reloading_[campaign] = true;
  const auto doubt = [this, knob, record] {
    if (unanswered_.contains(knob)) unanswered_[knob] = true;
    holdings_.change(knob.first, [&](Holding& holding) { record(holding, false); });
  };
  const auto on_answer = [this, knob, record, doubt, now](const protocol::Response* answer) {
    const bool crossed = unanswered_.extract(knob).mapped();
    if (answer == nullptr) second_looks_[knob] = {now + second_look_delay, doubt};
    if (answer == nullptr || crossed) return doubt();
    holdings_.change(knob.first, [&](Holding& holding) {
      // A creative that the bidder cannot find does not bid, but it holds another version than we
      // thought, unless it is just reloading.
      record(holding, true);
      if (!answer->ok && !knob.second.empty() && !reloading_.contains(knob.first))
        holding.version = nullptr;
    });
  };
  requests_.ask(std::move(command), now + patience, on_answer, doubt);
}

}  // namespace crosstalk::fleet
