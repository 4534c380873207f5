#pragma once

#include <deque>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "simulation/platform/platform.hpp"

namespace crosstalk::sim {

// Stands in for zeromq::Socket: connections that keep their order, unless the weather is bad.
class Network : public Current<Network> {
 public:
  using Frames = std::vector<std::string>;
  struct Connection;
  struct Port {
    Process& process;
    bool is_router = false;
    std::function<void(const Frames&)> deliver;
    std::string subscription;
    std::string url;
    bool is_bound = false;
    std::vector<Connection*> connections;
  };
  // One direction of a connection. What is sent in one instant shares one fate.
  struct Pipe {
    Port* to = nullptr;
    Instant last_arrival{};
    Instant last_write{};  // The last arrival of a write to the store.
    Instant last_sent = -1ms;
    std::vector<Instant> arrivals;
  };
  struct Connection {
    std::string peer;
    Instant opens_at;
    Pipe up;
    Pipe down;
  };

  Port& open(const void* socket, Port port);
  Port& port_of(const void* socket) { return *by_socket_.at(socket); }
  void attach(Port& port, const std::string& url, bool binds);
  bool send(Port& from, std::span<const std::string_view> frames);

  // After a death, or for as long a silence of the machine as ends its connections.
  void reconnect(const Machine* silent = nullptr);

  std::string next_subscription;

 private:
  void connect(Port& client);
  void carry(const Port& from, Pipe& pipe, const Frames& frames);
  static void decide_fate(const Port& from, Pipe& pipe);

  std::deque<Port> ports_;
  std::map<const void*, Port*> by_socket_;
  std::deque<Connection> connections_;
};

}  // namespace crosstalk::sim
