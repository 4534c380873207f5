#include "snapshot_server.hpp"

#include <utility>  // Boost 1.74 uses it without including it.

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <list>

#include "log/log.hpp"
#include "store/transfer.hpp"

namespace crosstalk::store {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

// Further clients wait in the kernel's queue: a bidder that is refused exits.
constexpr std::size_t clients_max = 64;
constexpr Duration client_patience = 30s;

struct Client {
  Client(Loop& loop, tcp::socket accepted, const Keyspace& keys)
      : socket{std::move(accepted)}, transfer{keys}, deadline{loop} {}

  tcp::socket socket;
  Transfer transfer;
  std::string piece;
  Timer deadline;
};

}  // namespace

class SnapshotServer::Listener : public std::enable_shared_from_this<Listener> {
 public:
  Listener(Loop& loop, Metrics& metrics, const Address& address, const Keyspace& keys,
           OnLeftOut on_left_out)
      : loop_{loop},
        keys_{keys},
        on_left_out_{std::move(on_left_out)},
        acceptor_{loop.context(), {asio::ip::make_address(address.host), address.port}},
        retry_{loop},
        sent_{transfers(metrics, "sent")},
        broken_{transfers(metrics, "broken")} {}

  void accept() {
    if (clients_.size() >= clients_max) return accept_later();
    acceptor_.async_accept([weak = weak_from_this()](error_code error, tcp::socket socket) {
      if (const auto self = weak.lock()) self->on_accept(error, std::move(socket));
    });
  }

 private:
  using Place = std::list<Client>::iterator;

  static prometheus::Counter& transfers(Metrics& metrics, const std::string& outcome) {
    return metrics.counter("store_snapshots_total", "Snapshot transfers.", {{"outcome", outcome}});
  }

  void accept_later() {
    retry_.after(20ms, [this] { accept(); });
  }

  void on_accept(error_code error, tcp::socket socket) {
    if (error) return accept_later();
    send(clients_.emplace(clients_.end(), loop_, std::move(socket), keys_));
    accept();
  }

  void send(Place client) {
    client->piece = client->transfer.next_piece(read_clocks().wall);
    client->deadline.after(client_patience, [client] { client->socket.close(); });
    asio::async_write(client->socket, asio::buffer(client->piece),
                      [weak = weak_from_this(), client](error_code error, std::size_t) {
                        if (const auto self = weak.lock()) self->on_sent(client, error);
                      });
  }

  void on_sent(Place client, error_code error) {
    if (!error && !client->transfer.finished()) return send(client);
    (error ? broken_ : sent_).Increment();
    if (!error) {
      for (const std::string& key : client->transfer.left_out()) on_left_out_(key);
    }
    clients_.erase(client);
  }

  Loop& loop_;
  const Keyspace& keys_;
  OnLeftOut on_left_out_;
  tcp::acceptor acceptor_;
  Timer retry_;
  std::list<Client> clients_;
  prometheus::Counter& sent_;
  prometheus::Counter& broken_;
};

SnapshotServer::SnapshotServer(Loop& loop, Metrics& metrics, const Address& address,
                               const Keyspace& keys, OnLeftOut on_left_out) {
  try {
    listener_ = std::make_shared<Listener>(loop, metrics, address, keys, std::move(on_left_out));
  } catch (const boost::system::system_error& failure) {
    throw std::runtime_error{
        fmt::format("Cannot listen on {}: {}", address.text(), failure.code().message())};
  }
  listener_->accept();
}

SnapshotServer::~SnapshotServer() = default;

}  // namespace crosstalk::store
