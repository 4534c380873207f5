// Stands in for libs/loop, the log, the metrics, threads and the system's randomness.
#include <prometheus/registry.h>

#include <random>

#include "daemon/metrics.hpp"
#include "log/log.hpp"
#include "loop/resolve.hpp"
#include "simulation/platform/platform.hpp"

// A Worker's tasks run in the scheduler like any others, so its thread never starts.
void std::thread::_M_start_thread(_State_ptr /*body*/, void (* /*unused*/)()) {}
void std::thread::join() {}

void std::random_device::_M_init(const std::string& /*source*/) {}
void std::random_device::_M_fini() {}
std::random_device::result_type std::random_device::_M_getval() {
  return static_cast<result_type>(crosstalk::sim::platform().dice.bits());
}

namespace crosstalk {

using sim::platform;

std::string& sim::Platform::begin_line() {
  return trace +=
         fmt::format("{:3}.{:03} {:<13}", now() / 1s, (now() % 1s).count(), current().machine.name);
}

Now read_clocks() {
  const sim::Machine& machine = platform().current().machine;
  return {platform().true_wall() + machine.clock_error, SteadyTime{sim::now() + machine.uptime}};
}

struct Loop::State {
  sim::Process& process = platform().current();
  sim::Instant last_task_at{};
};

Loop::Loop() : state_{std::make_unique<State>()} {}
Loop::~Loop() = default;
void Loop::run() {}
void Loop::stop() {}

// Tasks are posted to and from workers, so this is the time that blocking calls take.
void Loop::post(Task task) {
  const bool is_sluggish = sim::now() < state_->process.machine.sluggish_until;
  const Duration delay = is_sluggish ? sim::spread(10ms, 2s) : sim::between(0ms, 2ms);
  state_->last_task_at = std::max(state_->last_task_at, sim::now() + delay);
  platform().at(state_->last_task_at, state_->process, std::move(task));
}

struct Timer::State {
  sim::Process& process = platform().current();
  std::uint64_t generation = 0;
};

Timer::Timer(Loop& /*loop*/) : state_{std::make_shared<State>()} {}
Timer::~Timer() { cancel(); }
void Timer::cancel() { ++state_->generation; }

void Timer::after(Duration delay, Task task) {
  platform().at(sim::now() + delay, state_->process,
                [state = state_, generation = ++state_->generation, task = std::move(task)] {
                  if (state->generation == generation) task();
                });
}

void Timer::every(Duration period, Task task) {
  after(period, [this, period, task = std::move(task)] {
    every(period, task);
    task();
  });
}

Watch::~Watch() = default;

std::set<std::string> resolve(const std::string& /*host*/) { return {}; }

void log::write(Level level, fmt::string_view format, fmt::format_args arguments) {
  if (level != Level::debug && platform().keeps_trace) {
    sim::trace("log: {}", fmt::vformat(format, arguments));
  }
}

Metrics::Metrics() = default;
Metrics::~Metrics() = default;

prometheus::Counter& Metrics::counter(const std::string& /*name*/, const std::string& /*help*/,
                                      const Labels& /*labels*/) {
  static prometheus::Counter unread;
  return unread;
}

prometheus::Gauge& Metrics::gauge(const std::string& /*name*/, const std::string& /*help*/,
                                  const Labels& /*labels*/) {
  static prometheus::Gauge unread;
  return unread;
}

}  // namespace crosstalk
