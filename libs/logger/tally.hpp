#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "daemon/metrics.hpp"
#include "log_lines/position.hpp"

namespace crosstalk::logger {

struct PartitionState {
  std::int64_t stored = 0;  // The next offset after those that are safe.
  std::int64_t end = -1;
};

struct OutputState {
  std::string name;
  std::int64_t records = 0;
  std::map<std::string, std::int64_t> dropped;  // By reason.
  std::int64_t queued_bytes = 0;
  std::vector<std::string> problems;
  std::map<log_lines::Partition, PartitionState> partitions;
};

// What one output tells the operator. Any thread may call it.
class Tally {
 public:
  Tally(Metrics& metrics, const std::string& name);

  const std::string& name() const { return name_; }
  // Named crosstalk_logger_NAME, with this output as a label.
  prometheus::Counter& counter(const std::string& name, const std::string& help) const;

  void took(std::size_t records) { records_.Increment(static_cast<double>(records)); }
  // Logs `detail` the first time for each reason.
  void dropped(const std::string& reason, std::string_view detail, std::int64_t records = 1);
  void set_queued(std::size_t bytes) { queued_.Set(static_cast<double>(bytes)); }
  void set_partitions(std::map<log_lines::Partition, PartitionState> partitions);
  // An empty cause says that `activity` works. Changes are logged.
  void set_problem(const std::string& activity, const std::string& cause);

  OutputState state() const;

 private:
  Metrics& metrics_;
  std::string name_;
  prometheus::Counter& records_;
  prometheus::Gauge& queued_;
  prometheus::Gauge& lag_;
  prometheus::Gauge& failing_;
  mutable std::mutex mutex_;
  std::map<std::string, prometheus::Counter*> dropped_;
  std::map<std::string, std::string> problems_;
  std::map<log_lines::Partition, PartitionState> partitions_;
};

}  // namespace crosstalk::logger
