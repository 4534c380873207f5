#include "simulation/faults.hpp"

#include <algorithm>

#include "simulation/platform/database.hpp"
#include "simulation/platform/kafka.hpp"
#include "simulation/platform/network.hpp"

namespace crosstalk::sim {
namespace {

constexpr Duration session_timeout = 6s;  // Of Kafka's groups, and of ZeroMQ's heartbeats.
constexpr Duration counting_recovery = 10s;
// The store stops the bidders 5 s after the manager's last word.
constexpr Duration lease_lapse = 5500ms;
// An unanswered command is sent again after a second, and once more after four.
constexpr Duration steering_recovery = 5s;
constexpr Duration deadman_bound = 75s;

std::optional<std::size_t> index_in(const Site::Group& group, const Daemon& daemon) {
  const auto found = std::ranges::find(group, &daemon, [](const Daemon& each) { return &each; });
  return found == group.end() ? std::nullopt : std::optional<std::size_t>{found - group.begin()};
}

void extend(Instant& until, Duration length) { until = std::max(until, now() + length); }

void fall_silent(Machine& machine, Duration length) {
  if (length < session_timeout) return;
  Kafka::get().rebalance_after(session_timeout - 1ms);
  platform().after(length, [&machine] { Network::get().reconnect(&machine); });
}

}  // namespace

Faults::Faults(Site& site, Watchman& watchman, Operator& user)
    : site_{site}, watchman_{watchman}, user_{user} {
  const double share = platform().dice.share();
  for (const Kind kind :
       {&Faults::crash, &Faults::crash, &Faults::crash_after_commit, &Faults::freeze_after_commit,
        &Faults::terminate, &Faults::freeze, &Faults::freeze, &Faults::slow_down,
        &Faults::set_clock, &Faults::spoil_network, &Faults::spoil_network, &Faults::fail_kafka,
        &Faults::add_partition, &Faults::fail_database, &Faults::fail_database, &Faults::operate,
        &Faults::operate, &Faults::operate}) {
    if (chance(share)) kinds_.push_back(kind);
  }
}

void Faults::strike_until(Instant end) {
  extend(mended_at_, end - now());
  const Duration wait = between(1ms, 2 * period_) + (now() == 0ms && chance(0.8) ? 1500ms : 0ms);
  if (kinds_.empty() || now() + wait > end) return;
  platform().after(wait, [this, end] {
    (this->*any_of(kinds_))();
    strike_until(end);
  });
}

Daemon& Faults::victim() {
  const std::vector<Daemon*> daemons = site_.daemons();
  return *any_of(daemons);
}

Duration Faults::length() {
  const Duration drawn = chance(0.002) ? between(20s, 90s) : spread(200ms, 8s);
  extend(mended_at_, drawn);
  return drawn;
}

void Faults::excuse(const Daemon& daemon, Duration length, bool is_unreliable) {
  const Instant end = now() + length;
  if (const auto bidder = index_in(site_.bidders, daemon)) {
    watchman_.excuse_steering(end + steering_recovery, bidder);
  } else if (index_in(site_.stores, daemon)) {
    watchman_.excuse_steering((is_unreliable ? end : std::min(end, now() + deadman_bound)) +
                              steering_recovery);
  } else {
    watchman_.excuse_counting(end + counting_recovery);
    if (!index_in(site_.managers, daemon)) return;
    watchman_.excuse_steering(is_unreliable ? end + steering_recovery : now() + lease_lapse);
  }
}

void Faults::restart_after(Daemon& daemon, Duration delay) {
  excuse(daemon, delay);
  extend(mended_at_, delay);
  platform().after(delay, [this, &daemon] {
    daemon.crash();
    daemon.start();
    if (index_in(site_.managers, daemon)) watchman_.excuse_counting(now() + counting_recovery);
  });
}

void Faults::crash() {
  Daemon& daemon = victim();
  if (!daemon.is_running()) return;
  reached("crashes");
  daemon.crash();
  restart_after(daemon, length());
}

void Faults::after_commit(const std::function<void(Daemon&)>& fault) {
  extend(mended_at_, 1s);
  platform().after(1s, [] { Database::get().on_next_ledger_commit = {}; });
  Database::get().on_next_ledger_commit = [this, fault] {
    for (Daemon& daemon : site_.controllers) {
      if (&daemon.machine != &platform().current().machine) continue;
      platform().after(0ms, [fault, &daemon] { fault(daemon); });
    }
  };
}

void Faults::crash_after_commit() {
  after_commit([this](Daemon& controller) {
    reached("crashes right after a commit");
    controller.crash();
    restart_after(controller, length());
  });
}

// For long enough that a standby takes over, and with more work under way than usual.
void Faults::freeze_after_commit() {
  after_commit([this](Daemon& controller) {
    extend(controller.machine.sluggish_until, 600ms);
    watchman_.excuse_counting(now() + counting_recovery);
    extend(mended_at_, 600ms);
    platform().after(between(0ms, 600ms),
                     [this, &controller] { freeze_for(controller, between(2s, 4s)); });
  });
}

void Faults::terminate() {
  Daemon& daemon = victim();
  if (!daemon.is_awake()) return;
  trace("SIGTERM for {}", daemon.machine.name);
  reached("clean stops");
  daemon.terminate();
  restart_after(daemon, length());
}

void Faults::freeze() {
  Daemon& daemon = victim();
  freeze_for(daemon, length());
}

void Faults::freeze_for(Daemon& daemon, Duration time) {
  if (!daemon.is_awake()) return;
  extend(mended_at_, time);
  trace("{} is frozen for {} ms", daemon.machine.name, time.count());
  reached("freezes");
  daemon.machine.frozen_until = now() + time;
  fall_silent(daemon.machine, time);
  Kafka::get().rebalance_after(time + spread(1ms, 1s));
  excuse(daemon, time);
  // It may have to be steered anew by a manager that wakes as the leader.
  if (index_in(site_.managers, daemon) && time < lease_lapse) excuse(daemon, time, true);
}

void Faults::slow_down() {
  Daemon& daemon = victim();
  const Duration time = length();
  trace("{} waits long for Kafka and MySQL, for {} ms", daemon.machine.name, time.count());
  reached("slow machines");
  extend(daemon.machine.sluggish_until, time);
  watchman_.excuse_counting(now() + time + counting_recovery);
}

void Faults::set_clock() {
  Daemon& daemon = chance(0.5) ? site_.controllers.front() : victim();
  if (daemon.machine.clock_error != 0ms || index_in(site_.bidders, daemon)) return;
  // A consumer that is over five minutes behind books wins to its own hour, by design.
  const Duration back_max = index_in(site_.consumers, daemon) ? 4min : 50h;
  const Duration error = chance(0.5) ? spread(1s, 50h) : -spread(1s, back_max);
  const Duration time = length();
  trace("{}'s clock is off by {} ms for {} ms", daemon.machine.name, error.count(), time.count());
  reached("clock jumps");
  daemon.machine.clock_error = error;
  // A controller looks at its clock twice a second, and its last permits outlast that.
  if (index_in(site_.controllers, daemon)) watchman_.excuse_steering(now() + time + 2500ms);
  watchman_.excuse_counting(now() + time + counting_recovery);
  watchman_.check();
  platform().after(time, [&daemon] { daemon.machine.clock_error = {}; });
}

void Faults::spoil_network() {
  Daemon& daemon = victim();
  Machine& machine = daemon.machine;
  if (machine.weather_at(now()) != Weather::clear) return;
  constexpr std::array names{"storms", "stalled links", "cut links"};
  const std::int64_t kind = chance(0.5) ? 0 : between(1, 2);
  const Duration time = length();
  trace("{} has {} for {} ms", machine.name, names.at(kind), time.count());
  reached(names.at(kind));
  machine.weather = std::array{Weather::storm, Weather::stall, Weather::cut}.at(kind);
  machine.weather_until = now() + time;
  if (machine.weather == Weather::cut) fall_silent(machine, time);
  Kafka::get().rebalance_after(time + spread(1ms, 1s));
  excuse(daemon, time, machine.weather == Weather::storm || time < lease_lapse);
}

void Faults::fail_kafka() {
  const Duration time = length();
  trace("Kafka is down for {} ms", time.count());
  reached("Kafka outages");
  extend(Kafka::get().down_until, time);
  watchman_.excuse_counting(now() + time + counting_recovery);
}

void Faults::add_partition() {
  if (Kafka::get().topic("wins").size() > 2) return;
  trace("the topic of wins gets another partition");
  reached("partitions added");
  Kafka::get().topic("wins").emplace_back();
  Kafka::get().rebalance_after(spread(100ms, 3s));
  watchman_.excuse_counting(now() + counting_recovery);
}

void Faults::fail_database() {
  const bool is_down = chance(0.4);
  const Duration time = length();
  trace("MySQL {} for {} ms", is_down ? "is down" : "loses commits or their answers", time.count());
  reached("MySQL faults");
  extend(is_down ? Database::get().down_until : Database::get().shaky_until, time);
  watchman_.excuse_counting(now() + time + counting_recovery);
}

void Faults::operate() {
  constexpr std::array actions{&Operator::edit_campaign, &Operator::stop_or_start,
                               &Operator::correct_ledger};
  constexpr std::array names{"edits of campaigns", "operators' orders", "corrections"};
  const std::int64_t which = between(0, 2);
  reached(names.at(which));
  (user_.*actions.at(which))();
}

}  // namespace crosstalk::sim
