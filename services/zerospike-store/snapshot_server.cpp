#include "snapshot_server.hpp"

#include "acceptor.hpp"

#include <boost/asio/write.hpp>
#include <list>

#include "store/transfer.hpp"

namespace crosstalk::store {
namespace {

constexpr std::size_t clients_max = 64;
constexpr Duration client_patience = 30s;

struct Client {
  Client(Loop& loop, TcpSocket accepted, const Keyspace& keys)
      : socket{std::move(accepted)}, transfer{keys}, deadline{loop} {}

  TcpSocket socket;
  Transfer transfer;
  std::string piece;
  Timer deadline;
};

prometheus::Counter& transfers(Metrics& metrics, const std::string& outcome) {
  return metrics.counter("store_snapshots_total", "Snapshot transfers.", {{"outcome", outcome}});
}

}  // namespace

class SnapshotServer::Clients {
 public:
  Clients(Loop& loop, Metrics& metrics, const Address& address, const Keyspace& keys,
          OnLeftOut on_left_out)
      : on_left_out_{std::move(on_left_out)},
        sent_{transfers(metrics, "sent")},
        broken_{transfers(metrics, "broken")},
        acceptor_{loop, address, [this] { return clients_.size() < clients_max; },
                  [this, &loop, &keys](TcpSocket socket) {
                    send(clients_.emplace(clients_.end(), loop, std::move(socket), keys));
                  }} {}

 private:
  using Place = std::list<Client>::iterator;

  void send(Place client) {
    client->piece = client->transfer.next_piece(read_clocks().wall);
    client->deadline.after(client_patience, [client] { client->socket.close(); });
    asio::async_write(client->socket, asio::buffer(client->piece),
                      [this, client](error_code error, std::size_t) { on_sent(client, error); });
  }

  void on_sent(Place client, error_code error) {
    if (!error && !client->transfer.finished()) return send(client);
    (error ? broken_ : sent_).Increment();
    if (!error) {
      for (const std::string& key : client->transfer.left_out()) on_left_out_(key);
    }
    clients_.erase(client);
  }

  OnLeftOut on_left_out_;
  prometheus::Counter& sent_;
  prometheus::Counter& broken_;
  std::list<Client> clients_;
  Acceptor acceptor_;
};

SnapshotServer::SnapshotServer(Loop& loop, Metrics& metrics, const Address& address,
                               const Keyspace& keys, OnLeftOut on_left_out)
    : clients_{std::make_unique<Clients>(loop, metrics, address, keys, std::move(on_left_out))} {}

SnapshotServer::~SnapshotServer() = default;

}  // namespace crosstalk::store
