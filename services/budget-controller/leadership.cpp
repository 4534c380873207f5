#include "leadership.hpp"

#include "daemon/leader_route.hpp"

namespace crosstalk::controller {
namespace {

constexpr std::string_view role = "controller";
constexpr Duration attempt_period = 250ms;
constexpr Duration client_silence_max = 2s;
// When MySQL returns, the leader has this long to take its seat again.
constexpr Duration head_start = 1500ms;

}  // namespace

Leadership::Leadership(Host& host, const Settings& settings, Task on_new_epoch)
    : settings_{settings},
      on_new_epoch_{std::move(on_new_epoch)},
      leading_{host.metrics.gauge("controller_leading", "1 while this controller leads.")},
      ticker_{host.loop},
      seat_{settings.region, std::string{role}},
      database_{host.loop, settings.login} {
  add_leader_route(host.routes, [this] { return leads(); });
  ticker_.every(attempt_period, [this] { tick(); });
  contend();
}

bool Leadership::leads() const { return fence_ && !woke_at_ && !was_frozen(read_clocks().steady); }

bool Leadership::was_frozen(SteadyTime now) const {
  return now - ticked_at_ > election::seat_life - 2 * attempt_period;
}

void Leadership::stand() {
  wanted_until_ = read_clocks().steady + client_silence_max;
  if (!is_standing_ && !outage_.ongoing() && !has_stood_by_) contend();
}

budget_link::Beacon Leadership::answer(budget_link::Beacon question) {
  highest_heard_ = std::max(highest_heard_, question.epoch);
  if (fence_ && fence_->epoch < highest_heard_) set_epoch(0);
  return {leads() ? fence_->epoch : budget_link::Beacon::of_standby};
}

http::Route Leadership::only_leading(http::Handler handler) {
  const auto serve = [this, handler = std::move(handler)](const http::Request& request,
                                                          const http::Respond& respond) {
    if (leads()) return handler(request, respond);
    respond(http::refusal(503, outage_.ongoing()
                                   ? "The ledger cannot be read now"
                                   : "This controller is a standby. Ask the one that leads"));
  };
  return {.handler = [this, serve](const http::Request& request, const http::Respond& respond) {
    wanted_until_ = read_clocks().steady + client_silence_max;
    if (leads()) return serve(request, respond);
    waiting_.emplace_back([serve, request, respond] { serve(request, respond); });
    contend();
  }};
}

SteadyTime Leadership::note_time() {
  const SteadyTime now = read_clocks().steady;
  if (was_frozen(now)) woke_at_ = now;
  return ticked_at_ = now;
}

void Leadership::tick() {
  const SteadyTime now = note_time();
  if (fence_ || outage_.ongoing() || now < wanted_until_ || is_standing_) contend();
}

void Leadership::contend() {
  if (database_.pending() > 0) return;
  const SteadyTime now = note_time();
  const bool defers = has_stood_by_ && (outage_.ongoing() || now < recovered_at_ + head_start);
  is_standing_ = (now < wanted_until_ || !waiting_.empty()) && !defers;
  const auto epoch = std::make_shared<std::int64_t>(0);
  database_.run(
      [this, epoch, stands = is_standing_, floor = highest_heard_](mysql::Connection& connection) {
        *epoch = seat_.contend(connection, stands, floor);
      },
      [this, epoch, now, waiters = std::exchange(waiting_, {})](const auto& fault) {
        if (woke_at_ <= now) woke_at_.reset();
        fault ? outage_.failed(*fault) : note_outcome(*epoch);
        const bool is_unsure = fence_ && !leads();
        for (const Task& serve : waiters) is_unsure ? waiting_.push_back(serve) : serve();
        if (!waiting_.empty()) contend();
      });
}

void Leadership::note_outcome(std::int64_t epoch) {
  if (outage_.ongoing()) recovered_at_ = read_clocks().steady;
  outage_.recovered();
  set_epoch(epoch < highest_heard_ ? 0 : epoch);
  if (is_standing_ && !fence_ && !std::exchange(has_stood_by_, true)) {
    log::info("Another controller leads region {}; standing by", settings_.region);
  }
}

void Leadership::set_epoch(std::int64_t epoch) {
  if (epoch == (fence_ ? fence_->epoch : 0)) return;
  has_stood_by_ = epoch == 0;
  if (epoch == 0) {
    log::warn("Another controller has taken over region {}; standing by", settings_.region);
    fence_.reset();
  } else {
    log::info("Leading region {}, in epoch {}", settings_.region, epoch);
    fence_ = {settings_.region, std::string{role}, epoch};
  }
  leading_.Set(fence_ ? 1 : 0);
  on_new_epoch_();
}

}  // namespace crosstalk::controller
