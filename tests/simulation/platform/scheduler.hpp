#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "loop/loop.hpp"

namespace crosstalk::sim {

// True time, since the start of a run.
using Instant = Duration;

// What becomes of a machine's messages.
enum class Weather {
  clear,
  storm,  // Some are lost, repeated, late or overtaken.
  stall,  // All wait until it is over, as in TCP.
  cut,    // All are lost, and Kafka and MySQL are out of reach too.
};

struct Machine {
  std::string name;
  Duration uptime{};  // At the start. No two steady clocks agree.
  Duration clock_error{};
  Instant frozen_until{};
  Instant sluggish_until{};  // Its blocking calls take long.
  Weather weather = Weather::clear;
  Instant weather_until{};

  Weather weather_at(Instant time) const { return time < weather_until ? weather : Weather::clear; }
};

// One run of a program. It outlives its death, so that all that was scheduled for it can tell.
struct Process {
  Machine& machine;
  bool is_alive = true;
};

// Runs all processes on one thread, a task at a time, in the order of their times.
class Scheduler {
 public:
  Instant now() const { return now_; }
  std::int64_t steps() const { return steps_; }

  Process& spawn(Machine& machine) { return processes_.emplace_back(Process{machine}); }
  // The one whose task is running.
  Process& current() const { return *current_; }
  void run_as(Process& process, const Task& task);

  // The task waits while the process is frozen, and is dropped if it dies.
  void at(Instant time, Process& process, Task task);
  // For the world outside the machines.
  void after(Duration delay, Task task) { at(now_ + delay, world_, std::move(task)); }
  void step();

 private:
  struct Event {
    Instant time;
    std::int64_t number;
    Process* process;
    Task task;

    bool operator<(const Event& other) const {
      return std::pair{time, number} > std::pair{other.time, other.number};
    }
  };

  Instant now_{};
  std::int64_t scheduled_ = 0;
  std::int64_t steps_ = 0;
  Machine outside_{"world"};
  Process world_{outside_};
  Process* current_ = &world_;
  std::deque<Process> processes_;
  std::vector<Event> events_;  // A heap.
};

}  // namespace crosstalk::sim
