#pragma once

#include <fmt/core.h>

#include <utility>  // Boost 1.74 uses it without including it.

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <functional>

#include "core/address.hpp"
#include "loop/loop.hpp"

namespace crosstalk::store {

namespace asio = boost::asio;
using boost::system::error_code;
using TcpSocket = asio::basic_stream_socket<asio::ip::tcp, asio::io_context::executor_type>;

// A listening port. Destroy it only once its loop has stopped.
class Acceptor {
 public:
  // While there is no room, clients wait in the kernel's queue: a bidder that is refused exits.
  // Both callbacks run on the loop. Throws if it cannot listen there.
  Acceptor(Loop& loop, const Address& address, std::function<bool()> has_room,
           std::function<void(TcpSocket)> on_client) try
      : loop_{loop},
        acceptor_{loop.context(), {asio::ip::make_address(address.host), address.port}},
        has_room_{std::move(has_room)},
        on_client_{std::move(on_client)},
        retry_{loop} {
    accept();
  } catch (const boost::system::system_error& failure) {
    throw std::runtime_error{
        fmt::format("Cannot listen on {}: {}", address.text(), failure.code().message())};
  }

 private:
  void accept() {
    if (!has_room_()) return accept_later();
    acceptor_.async_accept(loop_.context(), [this](error_code error, TcpSocket socket) {
      if (error) return accept_later();  // Out of descriptors, most likely.
      on_client_(std::move(socket));
      accept();
    });
  }

  void accept_later() {
    retry_.after(20ms, [this] { accept(); });
  }

  Loop& loop_;
  asio::ip::tcp::acceptor acceptor_;
  std::function<bool()> has_room_;
  std::function<void(TcpSocket)> on_client_;
  Timer retry_;
};

}  // namespace crosstalk::store
