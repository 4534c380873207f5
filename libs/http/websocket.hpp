#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace crosstalk::http {

// The server's end of a WebSocket, for text. Use it on the server's loop, which also runs
// `on_message`. Sending never blocks: a client that falls 8 MiB behind is dropped.
class WebSocket {
 public:
  using Text = std::shared_ptr<const std::string>;  // One copy serves all who are sent it.

  virtual ~WebSocket() = default;

  virtual void send(Text text) = 0;
  virtual void close() = 0;
  virtual bool is_open() const = 0;
  // The bytes that it has been given and has not written yet.
  virtual std::size_t backlog_size() const = 0;

  // A message of over 1 KiB closes the socket.
  std::function<void(std::string_view)> on_message;
};

}  // namespace crosstalk::http
