#include "zeromq/socket.hpp"

#include <fmt/core.h>

#include <cerrno>

namespace crosstalk::zeromq {
namespace {

constexpr int queue_length_max = 100'000;  // As a stock bidder's.
constexpr std::int64_t frame_size_max = std::int64_t{64} << 20;
constexpr std::int64_t subscription_size_max = 4096;
constexpr int sockets_max = 32'768;
// After either, the loop's other work gets a turn.
constexpr int messages_per_turn = 1024;
constexpr Duration turn_length_max = 20ms;

zmq::context_t& context() {
  static zmq::context_t shared{1, sockets_max};
  return shared;
}

// Any ZeroMQ call can be cut short by a signal, even one that does not block.
template <typename Call>
bool succeeds(Call call) {
  while (call() < 0) {
    if (zmq_errno() != EINTR) return false;
  }
  return true;
}

}  // namespace

Socket::Socket(Loop& loop, zmq::socket_type type, OnMessage on_message)
    : socket_{context(), type}, on_message_{std::move(on_message)}, soon_{loop} {
  socket_.set(zmq::sockopt::linger, 500);
  socket_.set(zmq::sockopt::sndhwm, queue_length_max);
  // All that a publisher takes in is subscriptions.
  const bool publishes = type == zmq::socket_type::pub;
  socket_.set(zmq::sockopt::rcvhwm, publishes ? 1000 : queue_length_max);
  socket_.set(zmq::sockopt::maxmsgsize, publishes ? subscription_size_max : frame_size_max);
  socket_.set(zmq::sockopt::reconnect_ivl, 50);
  socket_.set(zmq::sockopt::reconnect_ivl_max, 500);
  // TCP's own probes, because the JeroMQ of stock bidders does not know ZeroMQ's heartbeats.
  socket_.set(zmq::sockopt::tcp_keepalive, 1);
  socket_.set(zmq::sockopt::tcp_keepalive_idle, 5);
  socket_.set(zmq::sockopt::tcp_keepalive_intvl, 2);
  socket_.set(zmq::sockopt::tcp_keepalive_cnt, 5);
  if (on_message_) watch_.emplace(loop, socket_.get(zmq::sockopt::fd), [this] { receive(); });
}

void Socket::bind(const Address& address) {
  socket_.set(zmq::sockopt::ipv6, address.text().starts_with('['));
  try {
    socket_.bind(address.tcp_url());
  } catch (const zmq::error_t& failure) {
    throw std::runtime_error{
        fmt::format("Cannot listen on {}: {}", address.text(), failure.what())};
  }
  receive_soon();
}

void Socket::connect(const std::string& url) {
  socket_.set(zmq::sockopt::ipv6, url.find('[') != std::string::npos);
  socket_.connect(url);
  receive_soon();
}

bool Socket::send(std::initializer_list<std::string_view> frames) {
  receive_soon();
  std::size_t left = frames.size();
  for (const std::string_view frame : frames) {
    const int flags = ZMQ_DONTWAIT | (--left > 0 ? ZMQ_SNDMORE : 0);
    if (!succeeds([&] { return zmq_send(socket_.handle(), frame.data(), frame.size(), flags); })) {
      return false;
    }
  }
  return true;
}

void Socket::receive() {
  const SteadyTime end = read_clocks().steady + turn_length_max;
  for (int count = 0; count < messages_per_turn && read_clocks().steady < end; ++count) {
    frames_.clear();
    do {
      zmq_msg_t* frame = frames_.emplace_back().handle();
      if (!succeeds([&] { return zmq_msg_recv(frame, socket_.handle(), ZMQ_DONTWAIT); })) return;
    } while (frames_.back().more());
    on_message_(frames_);
  }
  receive_soon();
}

// The descriptor signals changes only, and any call on the socket may use up that signal.
void Socket::receive_soon() {
  if (!on_message_ || receive_due_) return;
  receive_due_ = true;
  soon_.after(0ms, [this] {
    receive_due_ = false;
    receive();
  });
}

}  // namespace crosstalk::zeromq
