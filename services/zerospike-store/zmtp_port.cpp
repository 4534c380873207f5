#include "zmtp_port.hpp"

#include "acceptor.hpp"

#include <netinet/tcp.h>

#include <algorithm>
#include <boost/asio/post.hpp>
#include <boost/asio/write.hpp>
#include <cstring>
#include <optional>
#include <vector>

#include "log/log.hpp"

namespace crosstalk::store {
namespace {

constexpr std::size_t connections_max = 4096;
constexpr std::size_t first_read_bytes = 4 << 10;
// Then the next connection gets its turn, so a pause never waits behind a flood of bids.
constexpr std::size_t read_bytes_max = 128 << 10;
constexpr std::size_t backlog_bytes_max = 32 << 20;  // About 100,000 bids, as a bidder's own queue.
constexpr std::size_t idle_buffer_bytes_max = 1 << 20;
constexpr Duration handshake_patience = 30s;
constexpr Duration complaint_period = 1min;

struct Connection {
  Connection(Loop& loop, TcpSocket accepted, zmtp::Peer peer)
      : socket{std::move(accepted)}, session{peer}, handshake_deadline{loop} {}

  TcpSocket socket;
  zmtp::Session session;
  Timer handshake_deadline;

  std::vector<char> input = std::vector<char>(first_read_bytes);
  std::size_t input_size = 0;

  std::string backlog{zmtp::Session::greeting()};
  std::string in_flight;
  bool writing = false;

  std::size_t held = 0;  // Of the buffers above, when last counted.
};
using ConnectionPtr = std::shared_ptr<Connection>;

// A failure means that the peer has gone already, which the first read will show.
void tune(TcpSocket& socket) {
  const auto set = [&](int level, int option, int value) {
    ::setsockopt(socket.native_handle(), level, option, &value, sizeof value);
  };
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 5);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 2);
  set(IPPROTO_TCP, TCP_KEEPCNT, 5);
}

// Grows the buffer while reads fill it, and gives back what one large message needed.
void discard_input(Connection& connection, std::size_t used) {
  std::vector<char>& input = connection.input;
  const bool was_full = connection.input_size == input.size();
  connection.input_size -= used;
  if (used > 0) std::memmove(input.data(), input.data() + used, connection.input_size);
  if (was_full && (used == 0 || input.size() < read_bytes_max)) {
    input.resize(2 * input.size());
  } else if (input.size() > idle_buffer_bytes_max && used > 0 &&
             connection.input_size < read_bytes_max) {
    input.resize(read_bytes_max);
    input.shrink_to_fit();
  }
}

}  // namespace

class ZmtpPort::Connections {
 public:
  Connections(Loop& loop, Metrics& metrics, const Address& address, zmtp::Peer peers,
              std::size_t buffer_bytes_max, OnMessages on_messages)
      : loop_{loop},
        port_{address.port},
        peers_{peers},
        buffer_bytes_max_{buffer_bytes_max},
        on_messages_{std::move(on_messages)},
        count_{metrics.gauge("store_connections", "Open ZeroMQ connections.", label())},
        refused_{metrics.counter("store_connections_refused_total",
                                 "ZeroMQ connections closed for breaking the protocol or a limit.",
                                 label())},
        missed_{metrics.counter("store_messages_missed_total",
                                "Messages that a subscriber was too far behind to be sent.")},
        acceptor_{loop, address, [this] { return open_.size() < connections_max; },
                  std::bind_front(&Connections::add, this)} {}

  void publish(std::string_view topic, std::string_view body) {
    for (const ConnectionPtr& connection : open_) {
      if (!connection->session.is_subscribed_to(topic) || !connection->socket.is_open()) continue;
      if (connection->backlog.size() >= backlog_bytes_max) {
        missed_.Increment();
        continue;
      }
      zmtp::append_message(connection->backlog, topic, body);
      write_soon(connection);
      count_buffers(*connection);
    }
  }

 private:
  Metrics::Labels label() const {
    return {{"peer", peers_ == zmtp::Peer::publisher ? "publisher" : "subscriber"}};
  }

  void add(TcpSocket socket) {
    tune(socket);
    const auto connection = std::make_shared<Connection>(loop_, std::move(socket), peers_);
    open_.push_back(connection);
    count_.Increment();
    connection->handshake_deadline.after(handshake_patience, [&late = *connection] {
      if (!late.session.established()) late.socket.close();
    });
    write_soon(connection);
    read(connection);
  }

  void read(const ConnectionPtr& connection) {
    const auto room = asio::buffer(connection->input) + connection->input_size;
    connection->socket.async_read_some(
        asio::buffer(room, read_bytes_max), [this, connection](error_code error, std::size_t size) {
          connection->input_size += size;
          !error&& handle_input(connection) ? read(connection) : close(connection);
        });
  }

  bool handle_input(const ConnectionPtr& connection) {
    std::string answers;
    std::optional<std::size_t> used;
    messages_.clear();
    try {
      used = connection->session.read({connection->input.data(), connection->input_size}, answers,
                                      messages_);
    } catch (const zmtp::Error& error) {
      complain(*connection, error.what());
    }
    if (!messages_.empty()) on_messages_(messages_);
    if (!used) return false;
    discard_input(*connection, *used);
    if (!answers.empty() && connection->backlog.size() < backlog_bytes_max) {
      connection->backlog += answers;
      write_soon(connection);
    }
    count_buffers(*connection);
    return true;
  }

  void count_buffers(Connection& changed) {
    if (!changed.socket.is_open()) return;
    const std::size_t held =
        changed.input.size() + changed.backlog.size() + changed.in_flight.size();
    held_ += held - std::exchange(changed.held, held);
    while (held_ > buffer_bytes_max_) {
      Connection& worst = **std::ranges::max_element(open_, {}, &Connection::held);
      complain(worst, "it held most when the port's buffers passed store.buffers_max_mb");
      held_ -= std::exchange(worst.held, 0);
      std::string{}.swap(worst.backlog);
      worst.socket.close();  // Its reader does the rest.
    }
  }

  // After the current task, so that all it publishes goes out in one system call.
  void write_soon(const ConnectionPtr& connection) {
    if (std::exchange(connection->writing, true)) return;
    asio::post(loop_.context(), [this, connection] { write(connection); });
  }

  void write(const ConnectionPtr& connection) {
    std::string& in_flight = connection->in_flight;
    in_flight.clear();
    if (in_flight.capacity() > idle_buffer_bytes_max) in_flight.shrink_to_fit();
    count_buffers(*connection);
    connection->writing = !connection->backlog.empty();
    if (!connection->writing) return;
    in_flight.swap(connection->backlog);
    // After a failure `writing` stays set. The reader goes on to the end of what was sent to us.
    asio::async_write(
        connection->socket, asio::buffer(in_flight),
        [](error_code error, std::size_t) { return error ? 0 : backlog_bytes_max; },
        [this, connection](error_code error, std::size_t) {
          if (!error) write(connection);
        });
  }

  void close(const ConnectionPtr& connection) {
    connection->socket.close();
    held_ -= std::exchange(connection->held, 0);
    std::erase(open_, connection);
    count_.Decrement();
  }

  // A ZeroMQ client that is turned away comes back at once, for ever.
  void complain(const Connection& connection, std::string_view cause) {
    const SteadyTime now = read_clocks().steady;
    refused_.Increment();
    if (now < quiet_until_) return;
    quiet_until_ = now + complaint_period;
    error_code gone;
    log::warn("Closed a connection from {} to port {}: {}",
              connection.socket.remote_endpoint(gone).address().to_string(), port_, cause);
  }

  Loop& loop_;
  std::uint16_t port_;
  zmtp::Peer peers_;
  std::size_t buffer_bytes_max_;
  std::size_t held_ = 0;
  OnMessages on_messages_;
  prometheus::Gauge& count_;
  prometheus::Counter& refused_;
  prometheus::Counter& missed_;
  SteadyTime quiet_until_;
  std::vector<ConnectionPtr> open_;
  std::vector<Message> messages_;
  Acceptor acceptor_;
};

ZmtpPort::ZmtpPort(Loop& loop, Metrics& metrics, const Address& address, zmtp::Peer peers,
                   std::size_t buffer_bytes_max, OnMessages on_messages)
    : connections_{std::make_unique<Connections>(loop, metrics, address, peers, buffer_bytes_max,
                                                 std::move(on_messages))} {}

ZmtpPort::~ZmtpPort() = default;

void ZmtpPort::publish(std::string_view topic, std::string_view body) {
  connections_->publish(topic, body);
}

}  // namespace crosstalk::store
