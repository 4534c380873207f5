#include "fleet/fleet.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace crosstalk::fleet {
namespace {

using protocol::Verb;

constexpr Duration deadman_life = 15s;
constexpr Duration deadman_renewal_period = 2s;
constexpr Duration silence_max = 40s;  // A bidder reports every 15 s.
constexpr Duration absent_bidder_memory = 1h;
constexpr std::size_t bidders_max = 2000;
constexpr std::size_t name_size_max = 255;

}  // namespace

Fleet::Fleet(const Surroundings& surroundings, std::string deadman_key, SteadyTime now)
    : surroundings_{surroundings},
      deadman_key_{std::move(deadman_key)},
      list_{surroundings.wire},
      renew_deadman_at_{now},
      call_roll_at_{now} {}

void Fleet::on_status(const Status& status, SteadyTime now) {
  Memory& memory = surroundings_.memory;
  const std::string section = bidder_section(status.name);
  const std::string& known_origin = memory.get(section, origin_key);
  if (!known_origin.empty() && known_origin != status.origin) {
    dismiss(status.name);
    memory.clear(section);
  }
  if (Bidder* bidder = find_or_admit(status.name, now)) {
    memory.set(section, origin_key, status.origin);
    bidder->on_status(status, now);
  }
}

void Fleet::on_response(const protocol::Response& response, SteadyTime now) {
  if (response.kind == protocol::Response::Kind::shutdown) {
    dismiss(response.bidder);
    surroundings_.memory.clear(bidder_section(response.bidder));
  } else if (Bidder* bidder = find_or_admit(response.bidder, now)) {
    bidder->on_response(response, now);
  }
}

void Fleet::review(const std::string& campaign) {
  for (auto& [name, bidder] : bidders_) bidder.review(campaign);
}

void Fleet::step(SteadyTime now) {
  Wire& wire = surroundings_.wire;
  if (now >= renew_deadman_at_ && !has_runaway()) {
    renew_deadman_at_ = now + deadman_renewal_period;
    wire.set(deadman_key_, R"("crosstalk")", deadman_life);
  }
  std::vector<std::string> silent;
  for (auto& [name, bidder] : bidders_) {
    bidder.step(now, bidders_.size());
    if (now - bidder.last_heard() > silence_max) silent.push_back(name);
  }
  for (const std::string& name : silent) {
    // It may still hear us, and it will get no more pauses.
    wire.send({.verb = Verb::stop_bidder, .id = wire.next_id(), .to = name});
    dismiss(name);
  }
  give_turns(now);
  const CampaignList::Revision earlier = list_.published();
  list_.step(now);
  for (auto& [name, bidder] : bidders_) {
    if (list_.published() != earlier && bidder.is_reloading()) bidder.step(now, bidders_.size());
  }
  if (now >= call_roll_at_) call_roll(now);
}

bool Fleet::has_runaway() const {
  return std::ranges::any_of(bidders_, [](const auto& entry) { return entry.second.is_runaway(); });
}

Bidder* Fleet::find_or_admit(const std::string& name, SteadyTime now) {
  if (const auto found = bidders_.find(name); found != bidders_.end()) return &found->second;
  if (name.empty() || name.size() > name_size_max || bidders_.size() >= bidders_max) return nullptr;
  Bidder& bidder = bidders_.try_emplace(name, name, surroundings_, list_, now).first->second;
  publish_names();
  renew_deadman_at_ = now;  // Its copy may lack the key, and it will not start without.
  return &bidder;
}

void Fleet::dismiss(const std::string& name) {
  bidders_.erase(name);
  publish_names();
}

void Fleet::publish_names() {
  std::vector<std::string> names;
  names.reserve(bidders_.size());
  for (const auto& [name, bidder] : bidders_) names.push_back(name);
  list_.set_bidders(std::move(names));
}

// Finds bidders without waiting for their next status map.
void Fleet::call_roll(SteadyTime now) {
  call_roll_at_ = now + roll_call_period_.next();
  surroundings_.wire.send({.verb = Verb::list_members, .id = surroundings_.wire.next_id()});
  forget_the_long_absent(now);
}

void Fleet::forget_the_long_absent(SteadyTime now) {
  auto earlier = std::exchange(absent_since_, {});
  for (const std::string& section : surroundings_.memory.section_names()) {
    if (!section.starts_with(bidder_section_prefix) ||
        bidders_.contains(section.substr(bidder_section_prefix.size())))
      continue;
    const SteadyTime since = absent_since_[section] =
        earlier.try_emplace(section, now).first->second;
    if (now - since > absent_bidder_memory) surroundings_.memory.clear(section);
  }
}

// At most half of the bidders that have something to bid on are halted at a time.
void Fleet::give_turns(SteadyTime now) {
  std::vector<Bidder*> serving;
  for (auto& [name, bidder] : bidders_) {
    bidder.is_serving() ? serving.push_back(&bidder) : bidder.take_turn(now);
  }
  std::ranges::sort(serving, {}, &Bidder::last_turn);
  auto free_turns = std::max<std::ptrdiff_t>(1, std::ssize(serving) / 2) -
                    std::ranges::count_if(serving, &Bidder::is_reloading);
  for (Bidder* bidder : serving) {
    if (free_turns <= 0 || bidder->is_reloading()) continue;
    bidder->take_turn(now);
    if (bidder->is_reloading()) --free_turns;
  }
}

}  // namespace crosstalk::fleet
