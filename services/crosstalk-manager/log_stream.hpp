#pragma once

#include <vector>

#include "daemon/daemon.hpp"

namespace crosstalk::manager {

// GET /log: each line of the log from now on, as text.
class LogStream {
 public:
  explicit LogStream(Host& host) {
    host.routes.add(
        "/log", {.handler = [this](const http::Request& request, const http::Respond& respond) {
          pass_on("");
          if (readers_.size() >= readers_max) {
            return respond(http::refusal(503, "Too many are following the log"));
          }
          respond({.content_type = http::text_type, .stream = [this](http::Append append) {
                     readers_.push_back(std::move(append));
                   }});
          log::info("{} is following the log", request.peer);
        }});
    log::tap([this, &loop = host.loop](std::string_view line) {
      loop.post([this, text = std::string{line}] { pass_on(text); });
    });
  }
  ~LogStream() { log::tap({}); }
  LogStream(const LogStream&) = delete;
  LogStream& operator=(const LogStream&) = delete;

 private:
  static constexpr std::size_t readers_max = 32;  // Each keeps one of the port's connections.

  // Also forgets those who have gone.
  void pass_on(std::string_view text) {
    std::erase_if(readers_, [&](const http::Append& append) { return !append(text); });
  }

  std::vector<http::Append> readers_;
};

}  // namespace crosstalk::manager
