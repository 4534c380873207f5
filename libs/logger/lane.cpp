#include "logger/lane.hpp"

#include <pthread.h>

#include <algorithm>

namespace crosstalk::logger {
namespace {

constexpr Duration failing_stop_patience = 3s;

}  // namespace

Lane::Lane(const Settings& settings, const Route& route, Metrics& metrics)
    : route_{route},
      tally_{metrics, route.name},
      output_{route.make(loop_, tally_)},
      queue_{settings.queue_size_max, [this] { loop_.post([this] { pump_soon(); }); }} {
  std::erase_if(route_.topics, [&](const std::string& name) { return !route.filter.admits(name); });
  if (!route_.topics.empty()) {
    feed_.emplace(
        loop_, settings, route_.topics, output_->position_store(), tally_,
        Feed::Listener{[this] { pump_soon(); }, [this](const Record& record) { deliver(record); },
                       [this] { flush(); }});
  }
  flush_timer_.every(output_->flush_interval(), [this] { flush(); });
  thread_ = std::thread{[this] {
    pthread_setname_np(pthread_self(), route_.name.substr(0, 15).c_str());
    flush();
    loop_.run();
    finish();
  }};
}

Lane::~Lane() {
  begin_stop();
  end_stop();
}

bool Lane::offer(const Record& record, Duration patience) {
  if (route_.kafka_only || !route_.filter.admits(record.channel)) return true;
  if ((patience == 0ms || queue_.wait_for_room(patience)) && queue_.push(record)) return true;
  tally_.dropped("queue_full", "it does not keep up");
  return false;
}

void Lane::begin_stop() {
  if (std::exchange(stopping_, true)) return;
  output_->hurry();
  queue_.close();
  loop_.post([this] { loop_.stop(); });
}

bool Lane::end_stop() {
  if (thread_.joinable()) thread_.join();
  return at_risk_ == 0;
}

void Lane::pump_soon() {
  if (!std::exchange(pump_due_, true)) loop_.post([this] { pump(); });
}

// A little at a time, so that the timer gets its turn.
void Lane::pump() {
  pump_due_ = false;
  bool more = !stalled_ && take_queued();
  if (feed_) attempt([&] { more = feed_->read() || more; });
  tally_.took(std::exchange(delivered_, 0));
  if (!stalled_ && output_->full()) flush();
  if (more) pump_soon();
}

bool Lane::take_queued() {
  return queue_.take([this](const Record& record) {
    ++at_risk_;
    deliver(record);
  });
}

void Lane::deliver(const Record& record) {
  if (route_.sample_rate < 1 && !std::bernoulli_distribution{route_.sample_rate}(chance_)) return;
  try {
    output_->write(record);
    ++delivered_;
  } catch (const std::exception& failure) {
    tally_.dropped("error", failure.what());
  }
}

void Lane::flush() {
  attempt([this] {
    output_->flush();
    at_risk_ = 0;
    if (feed_) feed_->commit();
    stalled_ = false;
    tally_.set_problem("go on", "");
  });
  tally_.set_queued(queue_.size());
  if (feed_) {
    feed_->hold(stalled_);
    feed_->report();
  }
  pump_soon();
}

void Lane::attempt(const Task& step) {
  try {
    step();
  } catch (const std::exception& failure) {
    stalled_ = true;
    if (feed_) feed_->hold(true);
    tally_.set_problem("go on", failure.what());
  }
}

// What came from Kafka can be read again, so only the queue is worth waiting for.
void Lane::finish() {
  const auto is_done = [this] { return at_risk_ == 0 && queue_.size() == 0; };
  SteadyTime progressed = read_clocks().steady;
  while (!(stalled_ && is_done()) && read_clocks().steady < progressed + failing_stop_patience) {
    while (!stalled_ && !output_->full() && take_queued()) {
    }
    flush();
    if (!stalled_ && is_done()) break;
    stalled_ ? std::this_thread::sleep_for(100ms) : void(progressed = read_clocks().steady);
  }
  tally_.took(std::exchange(delivered_, 0));
  while (queue_.take([this](const Record&) { ++at_risk_; })) {
  }
  if (at_risk_ > 0) tally_.dropped("stopped", std::to_string(at_risk_) + " were waiting", at_risk_);
  feed_.reset();
  if (!stalled_) attempt([this] { output_->close(); });
  output_.reset();
}

}  // namespace crosstalk::logger
