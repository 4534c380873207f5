#include "steering.hpp"

#include <algorithm>
#include <utility>

#include "daemon/leader_route.hpp"

namespace crosstalk::manager {
namespace {

constexpr Duration tick_period = 50ms;
constexpr std::size_t bidders_per_ms_of_delay = 100;
constexpr Duration echo_silence_max = 6s;
constexpr Duration standby_reload_period = 30s;

}  // namespace

Steering::Steering(Host& host, const Settings& settings, fleet::Plan& plan, fleet::Memory& memory,
                   MemoryKeeper& keeper, std::function<bool()> is_informed,
                   std::function<void(bool)> on_step)
    : plan_{plan},
      memory_{memory},
      metrics_{host.metrics},
      deadman_key_{settings.deadman_key},
      serves_as_standby_{!settings.managers_url.empty()},
      is_informed_{std::move(is_informed)},
      on_step_{std::move(on_step)},
      keeper_{keeper},
      store_{host,
             settings,
             {.on_status =
                  [this](const fleet::Status& status) {
                    if (fleet_) fleet_->on_status(status, read_clocks().steady);
                    step_soon();
                  },
              .on_response =
                  [this](const protocol::Response& response) {
                    if (!response.ok)
                      log::warn("Bidder {} says: {}", response.bidder, response.message);
                    if (fleet_) fleet_->on_response(response, read_clocks().steady);
                    step_soon();
                  },
              .on_pool =
                  [this](const std::string& json) {
                    if (fleet_) fleet_->on_pool(json);
                  }}},
      tick_{host.loop},
      soon_{host.loop},
      metrics_tick_{host.loop} {
  if (!settings.observe_only) {
    lease_.emplace(host, settings, store_.origin(), [this](bool handed_over) {
      handed_over ? stand_down() : fleet_.reset();
      if (handed_over) keeper_.reload(true);
      step_soon();
    });
  }
  add_leader_route(host.routes, [this] { return takes_orders(); });
  tick_.every(tick_period, [this] { step(); });
  metrics_tick_.every(1s, [this] { update_metrics(); });
  step_soon();
}

void Steering::review(const std::string& campaign) {
  if (fleet_) fleet_->review(campaign);
  step_soon();
}

// One step for all that has arrived together. It visits every bidder, so with many it waits longer.
void Steering::step_soon() {
  const Duration delay{fleet_ ? fleet_->bidders().size() / bidders_per_ms_of_delay : 0};
  if (!std::exchange(step_due_, true)) soon_.after(delay, [this] { step(); });
}

void Steering::step() {
  const Now now = read_clocks();
  plan_.advance(now.wall);
  step_due_ = false;
  // A manager that cannot steer lets the lease run out, and the store then stops the bidders.
  const bool fit =
      lease_ && !drained_ && is_informed_() && (keeper_.loaded() || !keeper_.failing());
  if (lease_) follow_lease(now.steady);
  const bool is_ready = fit && keeper_.loaded() && keeper_.is_writer() && lease_->leads(now.steady);
  // Our store relays nothing before it has answered a claim, so until then silence means nothing.
  const bool is_unheard = fleet_ && lease_->has_been_answered() &&
                          now.steady - std::max(led_since_, store_.last_echo()) > echo_silence_max;
  if (fit && !is_unheard) lease_->claim(now.steady, is_ready);
  const bool leads = is_ready && lease_->may_steer();
  if (leads && !fleet_) {
    log::info("Leading the bidders{}",
              lease_->has_been_answered() ? "" : " without a lease, as under Java Zerospike");
    led_since_ = now.steady;
    fleet_.emplace(fleet::Surroundings{store_, plan_, orders_, memory_}, deadman_key_, now.steady);
  } else if (!leads && fleet_) {
    log::warn("No longer leading the bidders");
    stand_down();
  }
  if (fleet_) fleet_->step(now.steady);
  on_step_(leads);
  keeper_.step(now.steady);
  if (drained_ && (!keeper_.has_work() || keeper_.failing())) drained_();
}

void Steering::follow_lease(SteadyTime now) {
  if (std::exchange(was_writer_, keeper_.is_writer()) && !was_writer_) lease_->doubt();
  // At once, too: that calls off a take-over which MySQL has kept waiting.
  const bool is_new_standby = !std::exchange(was_standby_, is_standby());
  if (is_standby() && (is_new_standby || now >= reload_at_)) {
    reload_at_ = now + standby_reload_period;
    keeper_.reload(false);
  } else if (lease_->leads(now) && keeper_.loaded() && !keeper_.is_writer()) {
    keeper_.reload(true);
  }
}

// The store relays the stop only if the lease is still ours, so that nobody else is steering.
void Steering::stand_down() {
  if (fleet_) store_.send({.verb = protocol::Verb::stop_bidder, .id = store_.next_id()});
  fleet_.reset();
}

void Steering::drain(Task done) {
  stand_down();
  if (lease_) lease_->release();
  drained_ = std::move(done);
}

std::vector<std::string> Steering::problems() const {
  std::vector<std::string> found;
  if (keeper_.failing()) found.emplace_back("The manager's own table in MySQL cannot be used.");
  if (!lease_) return found;
  if (is_standby()) {
    if (!serves_as_standby_)
      found.emplace_back("This is a standby: another manager holds the lease.");
  } else if (!fleet_) {
    found.emplace_back("This manager does not hold the store's lease.");
  } else if (read_clocks().steady - store_.last_echo() > echo_silence_max) {
    found.emplace_back(
        lease_->has_been_answered()
            ? "The store is not relaying this manager's messages."
            : "The store is down, or its lease port (store.lease_port) cannot be reached.");
  }
  if (fleet_ && fleet_->has_runaway()) {
    found.emplace_back(
        "A bidder ignores pauses, so the deadman key is withheld from all. Restart the one that "
        "GetStatus# shows with pauses or removals left.");
  }
  return found;
}

void Steering::update_metrics() {
  double bidders = 0;
  double differences = 0;
  if (fleet_) {
    for (const auto& [name, bidder] : fleet_->bidders()) {
      ++bidders;
      differences += static_cast<double>(bidder.holdings().backlog().size());
    }
  }
  metrics_.gauge("manager_leading", "1 while this manager commands the bidders.")
      .Set(fleet_ ? 1 : 0);
  metrics_.gauge("bidders", "Bidders heard from lately.").Set(bidders);
  metrics_.gauge("bidder_differences", "Changes that bidders have yet to confirm.")
      .Set(differences);
}

}  // namespace crosstalk::manager
