#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace crosstalk::http {

inline constexpr std::string_view json_type = "application/json;charset=utf-8";
inline constexpr std::string_view text_type = "text/plain;charset=utf-8";

struct Request {
  std::string method;
  std::string path;
  std::string query;  // After the "?", undecoded.
  std::string body;
  std::string peer;  // The socket's address. Forwarding headers are never believed.
  std::string host;
  std::string origin;
  std::string user_agent;
  std::string authorization;
  // The Sec-WebSocket- headers.
  std::string websocket_key;
  std::string websocket_version;
  std::string websocket_protocol;
};

// Adds text to an endless body. False once the client has gone, or has been dropped for falling
// too far behind.
using Append = std::function<bool(std::string_view)>;

class WebSocket;

struct Response {
  int status = 200;
  std::string_view content_type = json_type;
  std::string body;
  std::vector<std::pair<std::string, std::string>> headers;
  // If set, it is called once, and the body goes on for as long as the client stays.
  std::function<void(Append)> stream;
  // If set, the connection becomes a WebSocket, and of the above only the headers are sent.
  std::function<void(std::shared_ptr<WebSocket>)> websocket;
};

// Call it once, at any later time, on the server's loop.
using Respond = std::function<void(Response)>;
// Runs on the server's loop, so it must not block.
using Handler = std::function<void(const Request&, Respond)>;

// {"error":true,"message":...}
Response refusal(int status, std::string_view message);

}  // namespace crosstalk::http
