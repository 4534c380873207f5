#pragma once

#include "http/message.hpp"
#include "http/stream.hpp"

// Only the server includes this.
namespace crosstalk::http {

// Answers the handshake in `request`, and hands the WebSocket to `response.websocket`.
void upgrade(Stream stream, const Request& request, const Response& response);

}  // namespace crosstalk::http
