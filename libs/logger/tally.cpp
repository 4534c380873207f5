#include "logger/tally.hpp"

#include <algorithm>

#include "log/log.hpp"

namespace crosstalk::logger {

Tally::Tally(Metrics& metrics, const std::string& name)
    : metrics_{metrics},
      name_{name},
      records_{counter("records_total", "Records handed to the output.")},
      queued_{metrics.gauge("logger_queued_bytes", "What waits in memory.", {{"output", name}})},
      lag_{metrics.gauge("logger_lag_records", "What waits in Kafka.", {{"output", name}})},
      failing_{metrics.gauge("logger_failing", "1 while the output fails.", {{"output", name}})} {}

prometheus::Counter& Tally::counter(const std::string& name, const std::string& help) const {
  return metrics_.counter("logger_" + name, help, {{"output", name_}});
}

void Tally::dropped(const std::string& reason, std::string_view detail, std::int64_t records) {
  const std::scoped_lock lock{mutex_};
  prometheus::Counter*& count = dropped_[reason];
  if (count == nullptr) {
    log::warn("The output {} drops records ({}): {}", name_, reason, detail);
    count = &metrics_.counter("logger_dropped_total", "Records that the output will never have.",
                              {{"output", name_}, {"reason", reason}});
  }
  count->Increment(static_cast<double>(records));
}

void Tally::set_partitions(std::map<log_lines::Partition, PartitionState> partitions) {
  std::int64_t lag = 0;
  for (const auto& [partition, at] : partitions)
    lag += std::max<std::int64_t>(0, at.end - at.stored);
  lag_.Set(static_cast<double>(lag));
  const std::scoped_lock lock{mutex_};
  partitions_ = std::move(partitions);
}

void Tally::set_problem(const std::string& activity, const std::string& cause) {
  const std::scoped_lock lock{mutex_};
  if (cause.empty()) {
    if (problems_.erase(activity) > 0) log::info("The output {} can {} again", name_, activity);
  } else if (std::exchange(problems_[activity], cause) != cause) {
    log::warn("The output {} cannot {}: {}", name_, activity, cause);
  }
  failing_.Set(problems_.empty() ? 0 : 1);
}

OutputState Tally::state() const {
  const std::scoped_lock lock{mutex_};
  OutputState state{.name = name_,
                    .records = static_cast<std::int64_t>(records_.Value()),
                    .queued_bytes = static_cast<std::int64_t>(queued_.Value()),
                    .partitions = partitions_};
  for (const auto& [reason, count] : dropped_) {
    state.dropped[reason] = static_cast<std::int64_t>(count->Value());
  }
  for (const auto& [activity, cause] : problems_) {
    state.problems.push_back(fmt::format("The output {} cannot {}: {}", name_, activity, cause));
  }
  return state;
}

}  // namespace crosstalk::logger
