#pragma once

#include <optional>
#include <random>
#include <thread>

#include "logger/feed.hpp"
#include "logger/queue.hpp"
#include "logger/settings.hpp"

namespace crosstalk::logger {

// One output, with the thread, queue and Kafka reader that keep it from holding up any other.
class Lane {
 public:
  Lane(const Settings& settings, const Route& route, Metrics& metrics);
  ~Lane();

  // Any thread may call these. False if the record was wanted and is dropped.
  bool offer(const Record& record, Duration patience);
  OutputState state() const { return tally_.state(); }

  // Writes what is queued, and ends the thread, without waiting for either.
  void begin_stop();
  // Waits for that. False if records were lost.
  bool end_stop();

 private:
  void pump_soon();
  void pump();
  bool take_queued();
  void deliver(const Record& record);
  void flush();
  void attempt(const Task& step);
  void finish();

  Route route_;
  Tally tally_;
  Loop loop_;
  std::unique_ptr<Output> output_;
  Queue queue_;
  std::optional<Feed> feed_;
  Timer flush_timer_{loop_};
  std::minstd_rand chance_{std::random_device{}()};
  std::size_t delivered_ = 0;  // Not yet in the tally.
  std::int64_t at_risk_ = 0;   // From the queue, and not yet flushed.
  bool pump_due_ = false;
  bool stalled_ = false;
  bool stopping_ = false;  // For the thread that stops it.
  std::thread thread_;
};

}  // namespace crosstalk::logger
