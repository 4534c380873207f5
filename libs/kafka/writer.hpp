#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "kafka/record.hpp"
#include "kafka/settings.hpp"
#include "loop/loop.hpp"

namespace crosstalk::kafka {

// Writes in batches, in order and once, without ever blocking. It does not create topics. Use it on
// the loop's thread. What is undelivered when it ends is dropped, so flush() first.
class Writer {
 public:
  // Runs on the loop, later than write(). `failure` is empty if the brokers stored the record.
  using Delivered = std::function<void(std::string_view failure)>;

  struct Limits {
    std::size_t records_max = 100'000;  // Undelivered at one time.
    std::size_t bytes_max = 32 << 20;
    Duration linger = 5ms;    // How long a batch waits for more.
    Duration patience = 30s;  // Then a record fails. Zero is for ever.
  };

  Writer(Loop& loop, const Settings& settings, const Limits& limits);
  Writer(Loop& loop, const Settings& settings) : Writer{loop, settings, Limits{}} {}
  ~Writer();

  // False if the queue is full: nothing is written then, and `delivered` never runs. Every other
  // failure goes to `delivered`, and to the log.
  [[nodiscard]] bool write(const std::string& topic, const Record& record,
                           Delivered delivered = {});

  std::size_t undelivered() const;
  // Runs `done` on the loop when next nothing is undelivered.
  void flush(Task done);
  // Whether the last delivery failed.
  bool failing() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace crosstalk::kafka
