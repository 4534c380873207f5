#include "simulation/platform/scheduler.hpp"

#include <algorithm>

namespace crosstalk::sim {

void Scheduler::run_as(Process& process, const Task& task) {
  Process* caller = std::exchange(current_, &process);
  task();
  current_ = caller;
}

void Scheduler::at(Instant time, Process& process, Task task) {
  if (!process.is_alive) return;
  events_.push_back({std::max(time, now_), ++scheduled_, &process, std::move(task)});
  std::push_heap(events_.begin(), events_.end());
}

void Scheduler::step() {
  std::pop_heap(events_.begin(), events_.end());
  Event& next = events_.back();
  now_ = next.time;
  if (next.process->is_alive && now_ < next.process->machine.frozen_until) {
    next.time = next.process->machine.frozen_until;
    std::push_heap(events_.begin(), events_.end());
    return;
  }
  const Event event = std::move(next);
  events_.pop_back();
  if (!event.process->is_alive) return;
  ++steps_;
  run_as(*event.process, event.task);
}

}  // namespace crosstalk::sim
