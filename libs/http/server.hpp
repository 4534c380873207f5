#pragma once

#include <memory>
#include <optional>

#include "core/address.hpp"
#include "http/certificate.hpp"
#include "http/message.hpp"
#include "loop/loop.hpp"

namespace crosstalk::http {

struct Https {
  Certificate certificate;
  Handler for_plain;  // Gets the requests that come to the port without TLS.
};

// HTTP/1.1 on a loop. No client, however slow, blocks it.
class Server {
 public:
  // Throws if it cannot listen there.
  Server(Loop& loop, const Address& address, Handler handler, std::optional<Https> https = {});
  ~Server();

 private:
  class Listener;
  std::shared_ptr<Listener> listener_;
};

}  // namespace crosstalk::http
