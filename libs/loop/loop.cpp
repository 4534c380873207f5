#include "loop/loop.hpp"

#include <utility>  // Boost 1.74 uses it without including it.

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <csignal>
#include <optional>

namespace crosstalk {

namespace asio = boost::asio;
using boost::system::error_code;

Now read_clocks() {
  return {std::chrono::floor<Duration>(std::chrono::system_clock::now()),
          std::chrono::floor<Duration>(std::chrono::steady_clock::now())};
}

struct Loop::State {
  asio::io_context context{1};
  asio::executor_work_guard<asio::io_context::executor_type> keep_running{context.get_executor()};
  std::optional<asio::signal_set> signals;
};

Loop::Loop() : state_{std::make_unique<State>()} {}
Loop::~Loop() = default;

void Loop::run() { state_->context.run(); }
void Loop::stop() { state_->context.stop(); }
void Loop::post(Task task) { asio::post(state_->context, std::move(task)); }
asio::io_context& Loop::context() { return state_->context; }

void Loop::on_termination(Task task) {
  if (!state_->signals) state_->signals.emplace(state_->context, SIGTERM, SIGINT);
  state_->signals->async_wait([this, task = std::move(task)](error_code error, int) {
    if (error) return;
    on_termination(task);
    task();
  });
}

struct Timer::State {
  explicit State(Loop& loop) : timer{loop.context()} {}

  asio::steady_timer timer;
  // Asio cannot cancel a wait that has already expired, so each wait checks that it is the latest.
  std::uint64_t generation = 0;
};

Timer::Timer(Loop& loop) : state_{std::make_shared<State>(loop)} {}
Timer::~Timer() { cancel(); }

void Timer::after(Duration delay, Task task) {
  state_->timer.expires_after(delay);
  state_->timer.async_wait(
      [state = state_, generation = ++state_->generation, task = std::move(task)](error_code) {
        if (state->generation == generation) task();
      });
}

void Timer::every(Duration period, Task task) {
  after(period, [this, period, task = std::move(task)] {
    every(period, task);
    task();
  });
}

void Timer::cancel() {
  ++state_->generation;
  state_->timer.cancel();
}

struct Watch::State : std::enable_shared_from_this<State> {
  State(Loop& loop, int watched, Task task)
      : descriptor{loop.context(), watched}, on_readable{std::move(task)} {}

  void wait() {
    descriptor.async_wait(asio::posix::descriptor_base::wait_read,
                          [self = shared_from_this()](error_code error) {
                            if (error || !self->descriptor.is_open()) return;
                            self->on_readable();
                            if (self->descriptor.is_open()) self->wait();
                          });
  }

  asio::posix::stream_descriptor descriptor;
  Task on_readable;
};

Watch::Watch(Loop& loop, int descriptor, Task on_readable)
    : state_{std::make_shared<State>(loop, descriptor, std::move(on_readable))} {
  state_->wait();
}

Watch::~Watch() { state_->descriptor.release(); }

}  // namespace crosstalk
