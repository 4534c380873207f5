#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "access/access.hpp"
#include "core/address.hpp"
#include "log/log.hpp"
#include "loop/loop.hpp"

// A two-way link between our own daemons, behind the password. Messages keep their order but can
// be lost, and none waits for an absent peer, so send current state and send it again. A message
// is at most 64 MiB. Use either end on its loop's thread, which also runs the callbacks.
namespace crosstalk::zeromq {

class Socket;

class LinkServer {
 public:
  // `peer` names one connection: a client that reconnects has a new name.
  using OnMessage = std::function<void(const std::string& peer, std::string_view message)>;

  // Throws if it cannot listen there.
  LinkServer(Loop& loop, const Address& address, const Access& access, OnMessage on_message);
  ~LinkServer();

  void send(const std::string& peer, std::string_view message);

 private:
  std::unique_ptr<Socket> socket_;
};

class LinkClient {
 public:
  using OnMessage = std::function<void(std::string_view message)>;

  // `url` is "tcp://host:port".
  LinkClient(Loop& loop, const std::string& url, const Access& access, OnMessage on_message);
  ~LinkClient();

  // False if it was dropped at once: no connection, or a full queue.
  bool send(std::string_view message);
  // Whether the server's last answer was that our password is wrong.
  bool refused() const { return refusal_.ongoing(); }

 private:
  std::string password_;
  log::Outage refusal_;
  std::unique_ptr<Socket> socket_;
};

}  // namespace crosstalk::zeromq
