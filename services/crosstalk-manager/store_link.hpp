#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "daemon/daemon.hpp"
#include "fleet/bidder.hpp"
#include "fleet/wire.hpp"
#include "protocol/context.hpp"
#include "settings.hpp"
#include "zeromq/socket.hpp"

namespace crosstalk::manager {

// From a bidder's status map, which is the operation's payload.
std::optional<fleet::Status> read_status(const protocol::Operation& operation,
                                         const std::string& json);

// The manager's side of the store's relay. Callbacks run on the host's loop. An observer's is
// connected to nothing.
class StoreLink : public fleet::Wire {
 public:
  struct Listeners {
    std::function<void(const fleet::Status&)> on_status;
    std::function<void(const protocol::Response&)> on_response;
    // With the list of names that a bidder has written, as JSON.
    std::function<void(const std::string&)> on_pool;
  };

  StoreLink(Host& host, const Settings& settings, Listeners listeners);

  std::string next_id() override;
  void send(const protocol::Command& command) override;
  void set(std::string_view key, std::string_view json, Duration life) override;

  // Names this run of the manager, to the store and to bidders.
  const std::string& origin() const { return origin_; }
  // When the relay last gave us back a write that only the lease's holder may make.
  SteadyTime last_echo() const { return last_echo_; }

 private:
  void on_operation(std::string_view body);

  Listeners listeners_;
  std::string origin_;
  std::string sender_;
  std::string deadman_key_;
  std::string commands_topic_;
  std::uint64_t ids_given_ = 0;
  SteadyTime last_echo_;
  prometheus::Counter& commands_sent_;
  protocol::OperationReader reader_;
  zeromq::Socket publisher_;
  // Apart, so that answers never queue behind the record of every bid.
  zeromq::Socket responses_;
  zeromq::Socket context_;
};

}  // namespace crosstalk::manager
