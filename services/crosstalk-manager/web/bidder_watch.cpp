#include "bidder_watch.hpp"

#include <algorithm>
#include <array>

#include "api/json.hpp"

namespace crosstalk::manager {
namespace {

using api::Json;
using console::Severity;

constexpr Duration drift_patience = 30s;
constexpr std::size_t examples_max = 5;

auto lists_of(const fleet::Backlog& backlog) {
  return std::array{std::pair{"pause", &backlog.pauses},
                    std::pair{"remove at once", &backlog.urgent_removals},
                    std::pair{"remove", &backlog.removals}, std::pair{"load", &backlog.adds},
                    std::pair{"adjust", &backlog.adjustments}};
}

Json describe(const fleet::Backlog& backlog) {
  Json differences = Json::array();
  for (const auto& [action, ids] : lists_of(backlog)) {
    if (ids->empty()) continue;
    const auto shown = static_cast<std::ptrdiff_t>(std::min(ids->size(), examples_max));
    differences.push_back(
        {{"action", action},
         {"count", ids->size()},
         {"examples", std::vector<std::string>(ids->begin(), std::next(ids->begin(), shown))}});
  }
  return differences;
}

}  // namespace

void BidderWatch::survey(SteadyTime now) {
  const auto earlier = std::exchange(witnesses_, {});
  drifting_.clear();
  for (const auto& [name, bidder] : parts_.bidders()) {
    const auto known = earlier.find(name);
    for (const auto& [action, ids] : lists_of(bidder.holdings().backlog())) {
      if (known != earlier.end() && ids->contains(known->second.campaign)) {
        witnesses_[name] = known->second;
      } else if (!ids->empty()) {
        witnesses_.try_emplace(name, Witness{*ids->rbegin(), now});
      }
    }
    // A stopped bidder is sent no adds, and spends nothing.
    if (bidder.running() == false) witnesses_.erase(name);
  }
  for (const auto& [name, witness] : witnesses_) {
    if (now - witness.since >= drift_patience) drifting_.push_back(name);
  }
}

std::size_t BidderWatch::stopped_count() const {
  return std::ranges::count_if(parts_.bidders(),
                               [](const auto& each) { return each.second.running() == false; });
}

void BidderWatch::add_concerns(std::vector<console::Concern>& concerns) const {
  const auto add = [&](const char* key, std::string text) {
    concerns.push_back({key, Severity::warning, std::move(text), "/bidders"});
  };
  if (parts_.steering.fleet() == nullptr) return;
  if (parts_.orders.is_stopped("")) {
    add("all-stopped", "An operator has stopped all bidding.");
  } else if (parts_.bidders().empty()) {
    add("no-bidders", "No bidder is connected, so nothing can bid.");
  } else if (stopped_count() == parts_.bidders().size()) {
    add("all-stopped", "Every bidder is stopped, so nothing can bid.");
  }
  if (drifting_.empty()) return;
  add("bidder-drift",
      fmt::format("{} left changes unconfirmed for over 30 s.",
                  drifting_.size() == 1 ? "A bidder has"
                                        : fmt::format("{} bidders have", drifting_.size())));
}

Json BidderWatch::summary() const {
  return {{"count", parts_.bidders().size()},
          {"stopped", stopped_count()},
          {"allStopped", parts_.orders.is_stopped("")},
          {"known", parts_.steering.fleet() != nullptr}};
}

Json BidderWatch::list() const {
  const SteadyTime now = read_clocks().steady;
  Json list = Json::array();
  for (const auto& [name, bidder] : parts_.bidders()) {
    const auto& rates = bidder.rates();
    list.push_back(
        {{"name", name},
         {"running", bidder.running() ? Json(bidder.running() == true) : Json{}},
         {"ordered", parts_.orders.is_stopped(name) ? "stop" : "run"},
         {"drifts", std::ranges::binary_search(drifting_, name)},
         {"silentMs", (now - bidder.last_heard()).count()},
         {"campaigns", bidder.holdings().size()},
         {"rates",
          rates ? Json{{"requests", rates->requests}, {"bids", rates->bids}, {"wins", rates->wins}}
                : Json{}},
         {"differences", describe(bidder.holdings().backlog())}});
  }
  return list;
}

}  // namespace crosstalk::manager
