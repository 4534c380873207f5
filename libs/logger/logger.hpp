#pragma once

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "logger/settings.hpp"
#include "logger/subscriber.hpp"

namespace crosstalk::logger {

class Lane;

// Routes records from Kafka, ZeroMQ, files and the program itself to outputs. Each output has its
// own thread. Any thread may call this, but only one stop().
class Logger {
 public:
  // Starts at once. Throws if an output cannot be made. `metrics` must outlive it.
  Logger(const Settings& settings, Metrics& metrics);
  ~Logger();

  // Never waits. False if an output's queue was full, so that the output will lack the record.
  bool log(std::string_view channel, const std::vector<std::string_view>& fields);
  // Sends a file's lines through the outputs, at their pace, and gives their number. Throws if the
  // file cannot be read to its end, or if an output takes nothing for a minute.
  std::int64_t replay(const std::filesystem::path& file);
  // Returns when the outputs have all that was received. False if a failing one lost records.
  bool stop();

  std::vector<OutputState> outputs() const;
  std::vector<PublisherState> publishers() const;

 private:
  bool offer(const Record& record, Duration patience = {});

  std::vector<std::unique_ptr<Lane>> lanes_;
  std::unique_ptr<Subscriber> subscriber_;
};

}  // namespace crosstalk::logger
