#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>

#include "logger/output.hpp"

namespace crosstalk::logger {

// The records that wait for one output, other than Kafka's. Any thread may push; one takes.
class Queue {
 public:
  // `wake` is called, on the pushing thread, when there is something to take again.
  Queue(std::size_t size_max, Task wake) : size_max_{size_max}, wake_{std::move(wake)} {}

  // False if it is full, or closed.
  bool push(const Record& record);
  // Returns when little is queued, or false if that has not happened in time.
  bool wait_for_room(Duration patience);
  void close();

  // Visits the oldest few. False if there were none.
  bool take(const std::function<void(const Record&)>& visit);
  std::size_t size() const;

 private:
  std::size_t size_max_;
  Task wake_;
  mutable std::mutex mutex_;
  std::condition_variable shrunk_;
  std::deque<std::string> blocks_;  // Each record is its time, in binary, and its line.
  std::size_t size_ = 0;
  bool closed_ = false;
};

}  // namespace crosstalk::logger
