#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "access/network.hpp"
#include "http_client/reply.hpp"
#include "loop/loop.hpp"

namespace crosstalk::http_client {

struct FetcherSettings {
  Duration connect_timeout = 10s;
  std::string user_agent;
  std::string ca_file;           // Trusted in place of the system's authorities.
  std::vector<Network> allowed;  // Beside public addresses.
  std::string connect_to;        // An IP address that stands for every host: no name is looked up.
  std::uint16_t http_port = 80;  // Stands for port 80.
  std::uint16_t https_port = 443;
};

struct Fetch {
  std::string url;
  std::string etag;  // With either of these two, the request is conditional.
  std::string last_modified;
  std::string media_type;         // Only a 2xx body of this type is read. Empty: of any type.
  std::size_t body_size_max = 0;  // Decoded.
  Duration timeout{};
  // If set, it is given the body piece by piece, and Reply::body stays empty. False ends the fetch.
  std::function<bool(std::string_view)> stream;
};

// Many GETs at once, to servers that are not trusted. It uses no proxy, follows no redirect, and
// connects only to public or allowed addresses. Use it on its loop's thread, where callbacks run.
class Fetcher {
 public:
  using Done = std::function<void(Reply&)>;

  Fetcher(Loop& loop, FetcherSettings settings);
  ~Fetcher();  // Fetches under way are dropped without a call.

  // `done` is called once, and never from within this.
  void start(Fetch fetch, Done done);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace crosstalk::http_client
