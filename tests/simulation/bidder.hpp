#pragma once

#include <deque>

#include "daemon/daemon.hpp"
#include "fakes/bidder.hpp"
#include "protocol/channel.hpp"
#include "protocol/context.hpp"
#include "zeromq/socket.hpp"

namespace crosstalk::sim {

// A FakeBidder that speaks to the store in a stock bidder's words, and heeds the deadman key.
class Bidder : public Service {
 public:
  struct Listener {
    Task on_change;
    Task on_deadman_return;  // It is about to start by itself, whatever it has been told.
  };

  Bidder(Host& host, const protocol::StoreChannels& store, Listener listener);

  std::vector<std::string> problems() const override { return {}; }

  fleet::FakeBidder state;

 private:
  void later(Duration delay, const Task& task) const;
  void on_command(std::string_view body);
  void on_operation(std::string_view body);
  void respond(const protocol::Response& response);
  void report();
  void look_at_deadman_key();
  bool has_deadman_key() const { return read_clocks().wall < deadman_expires_; }

  Listener listener_;
  protocol::OperationReader reader_;
  std::deque<std::string> recent_ids_;
  WallTime deadman_expires_;
  bool lacked_deadman_key_ = false;
  zeromq::Socket publisher_;
  zeromq::Socket subscriber_;
};

}  // namespace crosstalk::sim
