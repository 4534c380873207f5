#include "zeromq/redialer.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cstring>

#include "log/log.hpp"

namespace crosstalk::zeromq {
namespace {

// If libzmq means to try again, it says so at once.
constexpr Duration patience = 1s;

std::atomic<std::uint64_t> monitors_made = 0;

}  // namespace

Redialer::Redialer(Loop& loop, Socket& socket, std::string url)
    : socket_{socket},
      url_{std::move(url)},
      redial_{loop},
      events_{loop, zmq::socket_type::pair, std::bind_front(&Redialer::on_event, this)} {
  const std::string monitor = fmt::format("inproc://monitor-{}", ++monitors_made);
  events_.connect(monitor);
  if (zmq_socket_monitor(socket_.raw().handle(), monitor.c_str(),
                         ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_CONNECT_RETRIED) != 0) {
    throw zmq::error_t{};
  }
  socket_.connect(url_);
}

// An event that has no listener would block libzmq's thread.
Redialer::~Redialer() { zmq_socket_monitor(socket_.raw().handle(), nullptr, 0); }

void Redialer::on_event(std::span<zmq::message_t> frames) {
  std::uint16_t event = 0;
  std::memcpy(&event, frames.front().data(), sizeof event);
  if (event == ZMQ_EVENT_CONNECT_RETRIED) return redial_.cancel();
  redial_.after(patience, [this] {
    log::warn("{} sent a frame of over 64 MiB, or does not speak ZeroMQ. Connecting again", url_);
    zmq_disconnect(socket_.raw().handle(), url_.c_str());
    socket_.connect(url_);
  });
}

}  // namespace crosstalk::zeromq
