#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/address.hpp"
#include "core/time.hpp"

namespace crosstalk::http_client {

struct Settings {
  std::string url;  // "http[s]://host[:port][/prefix]". Without a scheme it is http.
  // For a daemon with standbys. The URL may be several, with commas, and a name stands for all of
  // its addresses. Each request goes to the one whose /leader answers 200, or else to any that is
  // up.
  bool finds_leader = false;
  Duration connect_timeout = 5s;
  Duration timeout = 30s;  // For a whole exchange.
  std::size_t body_size_max = std::size_t{256} << 20;
  std::string ca_file;  // Trusted in place of the system's authorities.
  std::string user;     // Basic, if this or the password is set.
  std::string password;
  std::string bearer_token;
  std::vector<std::pair<std::string, std::string>> headers;
  // As in "aws:amz:us-east-1:s3". The user and password then sign each request, and are not sent.
  std::string aws_sigv4;
  std::function<bool()> goes_on;  // If set, it is asked each second, and false ends the request.

  Settings while_true(std::function<bool()> condition) const {
    Settings copy = *this;
    copy.goes_on = std::move(condition);
    return copy;
  }
};

// A file as a request's body.
struct Upload {
  int descriptor = -1;
  std::int64_t size = 0;
  std::vector<std::pair<std::string, std::string>> headers;
};

struct Response {
  int status = 0;
  std::string body;
};

// There was no whole reply. The text names the server and the cause, and no secret.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A blocking client of one server, for one thread at a time, which keeps its connection. It uses
// no proxy and follows no redirect, so credentials go only where they were meant to.
class Client {
 public:
  // Throws std::invalid_argument for a URL or a header that cannot be sent.
  explicit Client(const Settings& settings);
  ~Client();

  // `target` starts with "/" and is already escaped. Any status is a Response.
  Response send(const std::string& method, std::string_view target, std::string_view json = {});
  Response get(std::string_view target) { return send("GET", target); }
  Response post(std::string_view target, std::string_view json) {
    return send("POST", target, json);
  }

  // It has no time limit, but fails once nothing has moved for a minute.
  Response put(std::string_view target, const Upload& upload);

  // Of the last reply. Empty if it had none of that name.
  std::string header(const std::string& name) const;

  // Without credentials or a final "/".
  const std::string& url() const { return url_; }

 private:
  struct Transfer;
  // A URL, and in place of its host an IP address, unless that is empty.
  using Server = std::pair<std::string, std::string>;

  void aim_at(const Server& server);
  void aim_at_leader();
  Response perform(const std::string& method, std::string_view target);

  std::unique_ptr<Transfer> transfer_;
  std::vector<Server> hosts_;  // Each URL with its host, if a leader is to be found.
  std::string url_;
  std::string address_;
};

// Opens a TCP connection and closes it. Throws Error if it cannot.
void knock(const Address& address, Duration timeout);

// Text as one path segment or query value.
std::string escape(std::string_view text);

}  // namespace crosstalk::http_client
