#pragma once

#include <utility>  // Boost 1.74 uses it without including it.

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "http/message.hpp"

// Only the server includes this.
namespace crosstalk::http {

// The default executor is polymorphic, and is copied at each step of each operation.
using Executor = boost::asio::io_context::executor_type;
using Socket = boost::asio::ip::tcp::socket::rebind_executor<Executor>::other;

// Answers the handshake in `request`, and hands the WebSocket to `response.websocket`.
void upgrade(Socket socket, const Request& request, const Response& response);

}  // namespace crosstalk::http
