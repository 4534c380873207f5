#pragma once

#include <array>
#include <string>

#include "daemon/metrics.hpp"
#include "job.hpp"

namespace crosstalk::aggregator {

// Shows the operator what became of a job's records: every one in a metric, and the odd ones in the
// log once a minute.
class Tally {
 public:
  Tally(Metrics& metrics, const Job& job);

  void add(windows::Outcome outcome, const kafka::Event& event) {
    Series& series = series_[static_cast<std::size_t>(outcome)];
    ++series.unpublished;
    if (!series.alert.empty() && series.unlogged++ == 0) series.example = describe(event);
  }
  void publish(SteadyTime now);

  void note_stored(std::size_t windows) { closed_.Increment(static_cast<double>(windows)); }
  void note_cut_short(const windows::Window& window);
  void note_lost(std::int32_t partition, std::int64_t from, std::int64_t to);

 private:
  struct Series {
    prometheus::Counter* counter = nullptr;
    std::string_view alert;
    std::int64_t unpublished = 0;
    std::int64_t unlogged = 0;
    std::string example;
    SteadyTime quiet_until;
  };

  static std::string describe(const kafka::Event& event);

  std::string topic_;
  std::array<Series, static_cast<std::size_t>(windows::Outcome::replayed) + 1> series_;
  prometheus::Counter& closed_;
  prometheus::Counter& cut_short_;
  prometheus::Counter& lost_;
  SteadyTime cut_short_quiet_until_;
};

}  // namespace crosstalk::aggregator
