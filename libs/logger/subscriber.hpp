#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "logger/settings.hpp"

namespace crosstalk::logger {

struct PublisherState {
  std::string name;  // As configured.
  std::vector<std::string> addresses;
};

// Receives from ZeroMQ publishers, at every address of their names, on a thread of its own.
class Subscriber {
 public:
  // Gives the numeric addresses of a host: none if it cannot be found. It may block.
  using Resolve = std::function<std::vector<std::string>(const std::string& host)>;
  static std::vector<std::string> resolve_by_system(const std::string& host);

  // `on_record` runs on that thread.
  Subscriber(const std::vector<Publisher>& publishers, Duration lookup_interval,
             std::function<void(const Record&)> on_record, Resolve resolve = resolve_by_system);
  ~Subscriber();

  // Passes on what is still arriving, until there is a pause or for 2 s at most, and ends.
  void stop();
  // Any thread may call it.
  std::vector<PublisherState> publishers() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace crosstalk::logger
