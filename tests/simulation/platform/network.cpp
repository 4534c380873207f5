#include "simulation/platform/network.hpp"

#include <algorithm>

#include "protocol/context.hpp"
#include "zeromq/socket.hpp"

namespace crosstalk::sim {

Network::Port& Network::open(const void* socket, Port port) {
  return *(by_socket_[socket] = &ports_.emplace_back(std::move(port)));
}

void Network::attach(Port& port, const std::string& url, bool binds) {
  port.url = url;
  port.is_bound = binds;
  port.subscription = std::exchange(next_subscription, {});
  binds ? reconnect() : connect(port);
}

void Network::reconnect(const Machine* silent) {
  const auto is_gone = [silent](const Pipe& pipe) {
    return !pipe.to->process.is_alive || &pipe.to->process.machine == silent;
  };
  for (Port& port : ports_) {
    std::erase_if(port.connections, [&](const Connection* connection) {
      return is_gone(connection->up) || is_gone(connection->down);
    });
  }
  for (Port& port : ports_) {
    if (port.process.is_alive && !port.is_bound && port.connections.empty()) connect(port);
  }
}

void Network::connect(Port& client) {
  const auto server = std::ranges::find_if(ports_, [&](const Port& port) {
    return port.is_bound && port.process.is_alive && port.url == client.url;
  });
  if (server == ports_.end()) return;
  const Instant opens_at = now() == 0ms ? 0ms : now() + spread(1ms, 500ms);
  Connection& connection = connections_.emplace_back(
      Connection{std::to_string(connections_.size()), opens_at, {&*server}, {&client}});
  client.connections.push_back(&connection);
  server->connections.push_back(&connection);
}

bool Network::send(Port& from, std::span<const std::string_view> frames) {
  bool is_sent = false;
  for (Connection* connection : from.connections) {
    Pipe& pipe = from.is_bound ? connection->down : connection->up;
    const bool is_meant = from.is_router ? frames.front() == connection->peer
                                         : frames.front().starts_with(pipe.to->subscription);
    if (!is_meant || !from.process.is_alive || now() < connection->opens_at) continue;
    Frames carried{frames.begin() + (from.is_router ? 1 : 0), frames.end()};
    if (pipe.to->is_router) carried.insert(carried.begin(), connection->peer);
    carry(from, pipe, carried);
    is_sent = true;
  }
  return is_sent;
}

void Network::carry(const Port& from, Pipe& pipe, const Frames& frames) {
  // The marker that follows the list of campaigns relies on the order of the store's writes.
  const bool keeps_order = frames.front() == protocol::context_topic;
  if (std::exchange(pipe.last_sent, now()) != now()) decide_fate(from, pipe);
  for (Instant arrival : pipe.arrivals) {
    if (keeps_order) arrival = pipe.last_write = std::max(pipe.last_write, arrival);
    platform().at(arrival, pipe.to->process, [to = pipe.to, frames] { to->deliver(frames); });
    if (keeps_order) break;
  }
}

void Network::decide_fate(const Port& from, Pipe& pipe) {
  pipe.arrivals.clear();
  Instant arrival = now() + between(1ms, 2ms);
  for (const Machine* end : {&from.process.machine, &pipe.to->process.machine}) {
    const Weather weather = end->weather_at(now());
    if (weather == Weather::cut) return;
    if (weather == Weather::stall) arrival = std::max(arrival, end->weather_until);
    if (weather != Weather::storm) continue;
    if (chance(0.2)) return reached("messages lost");
    if (chance(0.1)) {
      reached("messages overtaken");
      return pipe.arrivals.push_back(arrival + spread(10ms, 1s));
    }
    if (chance(0.1)) {
      reached("messages repeated");
      pipe.arrivals.push_back(arrival + spread(10ms, 1s));
    }
    arrival += spread(1ms, 100ms);
  }
  pipe.last_arrival = std::max(pipe.last_arrival, arrival);
  pipe.arrivals.insert(pipe.arrivals.begin(), pipe.last_arrival);
}

}  // namespace crosstalk::sim

// No socket has a handle, so a subscription is for the one that connects next.
int zmq_setsockopt(void* /*socket*/, int option, const void* value, std::size_t size) {
  if (option == ZMQ_SUBSCRIBE) {
    crosstalk::sim::Network::get().next_subscription.assign(static_cast<const char*>(value), size);
  }
  return 0;
}

namespace crosstalk::zeromq {

Socket::Socket(Loop& loop, zmq::socket_type type, OnMessage on_message)
    : on_message_{std::move(on_message)}, soon_{loop} {
  const auto deliver = [this](const sim::Network::Frames& frames) {
    frames_.clear();
    for (const std::string& frame : frames) frames_.emplace_back(frame);
    on_message_(frames_);
  };
  sim::Network::get().open(this,
                           {sim::platform().current(), type == zmq::socket_type::router, deliver});
}

void Socket::bind(const Address& address) {
  sim::Network::get().attach(sim::Network::get().port_of(this), address.tcp_url(), true);
}

void Socket::connect(const std::string& url) {
  sim::Network::get().attach(sim::Network::get().port_of(this), url, false);
}

bool Socket::send(std::initializer_list<std::string_view> frames) {
  return sim::Network::get().send(sim::Network::get().port_of(this), frames);
}

}  // namespace crosstalk::zeromq
