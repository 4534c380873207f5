#include "fleet/bidder.hpp"

#include <algorithm>

namespace crosstalk::fleet {
namespace {

using protocol::Response;
using protocol::Verb;

constexpr Duration listing_patience = 1s;
// Long listings queue behind each other, and asking again would only make that worse.
constexpr std::size_t campaigns_per_ms_of_patience = 20;
constexpr Duration start_patience = 3s;  // A bidder takes 2 s to refuse.
constexpr Duration repeat_period = 1s;
// An earlier manager's last prices can still be landing, each on a thread of its own, when the
// first listing is answered. Ours must come after them.
constexpr Duration settling_time = 100ms;
// Its last add can be under way too. That answer goes to nobody, and the first listing lacks it.
constexpr Duration earlier_add_time = 3s;
constexpr Duration runaway_patience = 10s;
// Each takes 1.5 s, during which the others go on bidding.
constexpr std::size_t removals_instead_of_a_stop_max = 2;

}  // namespace

std::string bidder_section(const std::string& name) {
  return std::string{bidder_section_prefix} + name;
}

Bidder::Bidder(const std::string& name, const Surroundings& surroundings, CampaignList& list,
               SteadyTime now)
    : name_{name},
      plan_{surroundings.plan},
      orders_{surroundings.orders},
      requests_{surroundings.wire, name},
      holdings_{surroundings.plan, surroundings.memory, bidder_section(name)},
      loader_{{surroundings.plan, list, holdings_, requests_, tuner_},
              [this](bool sure) { on_reloaded(sure); }},
      lists_{{orders_, surroundings.memory, bidder_section(name), holdings_, requests_}},
      last_heard_{now} {}

void Bidder::on_status(const Status& status, SteadyTime now) {
  last_heard_ = now;
  status_json_ = status.json;
  measure(status.traffic, now);
  if (ignoring_since_ && now - *ignoring_since_ > runaway_patience) runaway_ = true;
  // A status map can be older than an answer, so a difference is only a reason to ask.
  if (loader_.awaits_bidder()) return;
  if (!holdings_.matches_listing(status.campaigns)) listed_ = false;
  if (running_ == status.stopped) running_.reset();
}

void Bidder::measure(const Traffic& traffic, SteadyTime now) {
  if (traffic_at_) {
    if (now - *traffic_at_ < 1s) return;
    const double seconds = std::chrono::duration<double>{now - *traffic_at_}.count();
    const auto rate = [&](double Traffic::* count) {
      return std::max(0.0, traffic.*count - traffic_.*count) / seconds;
    };
    rates_ = {rate(&Traffic::requests), rate(&Traffic::bids), rate(&Traffic::wins)};
  }
  traffic_ = traffic;
  traffic_at_ = now;
}

void Bidder::on_response(const Response& response, SteadyTime now) {
  last_heard_ = now;
  if (response.kind == Response::Kind::stopped) running_ = false;
  if (response.kind == Response::Kind::started) {
    running_ = true;
    stop_at_ = now;  // The deadman key's return starts a bidder, whatever an operator has said.
  }
  if (requests_.on_response(response)) ignoring_since_.reset();
}

void Bidder::step(SteadyTime now, std::size_t fleet_size) {
  if (tune_from_ > now) return must_stay_stopped() ? keep_stopped(now) : void();
  if (requests_.expire(now)) {
    listed_ = false;
    ignoring_since_ = ignoring_since_.value_or(now);
  }
  if (!owes_a_stop()) ignoring_since_.reset();
  runaway_ &= ignoring_since_.has_value();
  tuner_.send_pauses(now, fleet_size);
  // Each resume brings another pause, and with enough of them a stopped bidder would never start.
  if (may_reload()) tuner_.send_adjustments(now, fleet_size);
  if (now >= list_again_at_) {
    list_again_at_ = SteadyTime::max();
    listed_ = false;
  }
  lists_.take_stock(now);
  listed_ ? lists_.load(now) : ask_for_listing(now);
  if (must_stay_stopped()) return keep_stopped(now);
  if (loader_.awaits_bidder() || (listed_ && may_reload())) {
    loader_.step(now);
  } else {
    loader_.withdraw();
  }
  if (running_ != true && is_safe_to_run()) start(now);
}

void Bidder::take_turn(SteadyTime now) {
  if (tune_from_ > now) return;
  if (must_stay_stopped() || !listed_ || loader_.is_busy() || starting_) return;
  if (!may_reload() || !holdings_.backlog().urgent_removals.empty() || lacks_lists()) return;
  loader_.begin(now);
  if (loader_.is_busy()) last_turn_ = now;
}

bool Bidder::is_serving() const {
  return (listed_ || is_reloading()) && !holdings_.empty() && !orders_.is_stopped(name_);
}

bool Bidder::must_stay_stopped() const {
  return orders_.is_stopped(name_) ||
         (!plan_.anything_may_spend() &&
          holdings_.backlog().urgent_removals.size() > removals_instead_of_a_stop_max);
}

bool Bidder::owes_a_stop() const {
  return !holdings_.backlog().pauses.empty() || !holdings_.backlog().urgent_removals.empty();
}

// A reload would set a stopped bidder going at the prices that it has.
bool Bidder::may_reload() const { return running_ == true || holdings_.backlog().pauses.empty(); }

bool Bidder::is_safe_to_run() const { return listed_ && !loader_.is_busy() && !owes_a_stop(); }

void Bidder::ask_for_listing(SteadyTime now) {
  loader_.withdraw();
  if (listing_ || loader_.awaits_bidder()) return;
  listing_ = true;
  const Duration reading{plan_.campaigns().size() / campaigns_per_ms_of_patience};
  requests_.ask({.verb = Verb::list_campaigns}, now + listing_patience + reading,
                [this](const Response* answer) {
                  listing_ = false;
                  if (answer == nullptr) return;
                  holdings_.adopt_listing(answer->listed());
                  listed_ = true;
                  if (tune_from_) return;
                  tune_from_ = last_heard_ + (holdings_.empty() ? 0ms : settling_time);
                  list_again_at_ = last_heard_ + earlier_add_time;
                });
}

bool Bidder::lacks_lists() const {
  // Until its status map comes, an empty bidder may be a new process under an old one's receipts.
  if (status_json_.empty() && holdings_.empty() && !orders_.lists().empty()) return true;
  return lists_.are_pending();
}

// Repeated, because a bidder undoes a stop by itself now and then, and says nothing.
void Bidder::keep_stopped(SteadyTime now) {
  loader_.withdraw();
  start_at_ = now;
  if (now < stop_at_) return;
  stop_at_ = now + repeat_period;
  requests_.tell(Verb::stop_bidder);
  if (running_ == true) running_.reset();
}

void Bidder::start(SteadyTime now) {
  if (starting_ || now < start_at_) return;
  starting_ = true;
  start_at_ = now + repeat_period;
  requests_.ask({.verb = Verb::start_bidder}, now + start_patience,
                [this](const Response*) { starting_ = false; });
}

void Bidder::on_reloaded(bool sure) {
  if (!sure) listed_ = false;
  stop_at_ = SteadyTime::min();
  if (running_ != true && !holdings_.backlog().urgent_removals.empty())
    requests_.tell(Verb::stop_bidder);
}

}  // namespace crosstalk::fleet
