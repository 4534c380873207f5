#pragma once

#include <memory>

#include "core/address.hpp"
#include "http/message.hpp"
#include "loop/loop.hpp"

namespace crosstalk::http {

// HTTP/1.1 on a loop. No client, however slow, blocks it.
class Server {
 public:
  // Throws if it cannot listen there.
  Server(Loop& loop, const Address& address, Handler handler);
  ~Server();

 private:
  class Listener;
  std::shared_ptr<Listener> listener_;
};

}  // namespace crosstalk::http
