#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "core/time.hpp"

namespace boost::asio {
class io_context;
}

namespace crosstalk {

using Task = std::function<void()>;

Now read_clocks();

// Runs tasks one at a time, on the thread that calls run(). An exception ends run().
class Loop {
 public:
  Loop();
  ~Loop();

  void run();
  // Any thread may call these two.
  void stop();
  void post(Task task);

  // Runs `task` at each SIGTERM and SIGINT.
  void on_termination(Task task);

  boost::asio::io_context& context();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Holds one scheduled task, which a new one replaces. Use it on its loop's thread. The task never
// runs once the timer is cancelled or gone.
class Timer {
 public:
  explicit Timer(Loop& loop);
  ~Timer();

  void after(Duration delay, Task task);
  void every(Duration period, Task task);
  void cancel();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// Runs a task on the loop whenever a descriptor, which stays the caller's, is readable.
class Watch {
 public:
  Watch(Loop& loop, int descriptor, Task on_readable);
  ~Watch();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// A thread for blocking work. It finishes the tasks already posted before it ends, so declare it
// after whatever they use.
class Worker {
 public:
  Worker() : thread_{[this] { loop_.run(); }} {}
  ~Worker() {
    loop_.post([this] { loop_.stop(); });
    thread_.join();
  }

  void post(Task task) { loop_.post(std::move(task)); }

 private:
  Loop loop_;
  std::thread thread_;
};

}  // namespace crosstalk
