#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include <zmq.hpp>

#include "core/address.hpp"
#include "loop/loop.hpp"

namespace crosstalk::zeromq {

// A ZeroMQ socket that never blocks, and reconnects with back-off. Use it on its loop's thread.
class Socket {
 public:
  using OnMessage = std::function<void(std::span<zmq::message_t> frames)>;

  // Without `on_message` it only sends.
  Socket(Loop& loop, zmq::socket_type type, OnMessage on_message = {});

  // For options, which must be set before bind() or connect().
  zmq::socket_t& raw() { return socket_; }

  // Throws if it cannot listen there.
  void bind(const Address& address);
  void connect(const std::string& url);

  // False if ZeroMQ would not take it. Publishers and routers drop without saying so.
  bool send(std::initializer_list<std::string_view> frames);

 private:
  void receive();
  void receive_soon();

  zmq::socket_t socket_;
  OnMessage on_message_;
  std::vector<zmq::message_t> frames_;
  std::optional<Watch> watch_;
  Timer soon_;
  bool receive_due_ = false;
};

}  // namespace crosstalk::zeromq
