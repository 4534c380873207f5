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
          respond({.content_type = http::text_type, .stream = [this](http::Append append) {
                     readers_.push_back(std::move(append));
                   }});
          log::info("{} is following the log", request.peer);
        }});
    log::tap([this, &loop = host.loop](std::string_view line) {
      loop.post([this, text = std::string{line}] {
        std::erase_if(readers_, [&](const http::Append& append) { return !append(text); });
      });
    });
  }
  ~LogStream() { log::tap({}); }
  LogStream(const LogStream&) = delete;
  LogStream& operator=(const LogStream&) = delete;

 private:
  std::vector<http::Append> readers_;
};

}  // namespace crosstalk::manager
