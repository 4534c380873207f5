#pragma once

#include <string>

#include "zeromq/socket.hpp"

namespace crosstalk::zeromq {

// Connects a socket to one address, and again where libzmq gives it up for good: after a frame that
// is too large, or a greeting that is not ZeroMQ's. The socket must outlive it.
class Redialer {
 public:
  Redialer(Loop& loop, Socket& socket, std::string url);
  ~Redialer();

 private:
  void on_event(std::span<zmq::message_t> frames);

  Socket& socket_;
  std::string url_;
  Timer redial_;
  Socket events_;
};

}  // namespace crosstalk::zeromq
