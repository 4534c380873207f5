#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "core/address.hpp"
#include "daemon/metrics.hpp"
#include "loop/loop.hpp"
#include "store/zmtp.hpp"

namespace crosstalk::store {

// A port for ZeroMQ publishers, or one for subscribers. Use it on its loop's thread, and destroy
// it only once that loop has stopped.
class ZmtpPort {
 public:
  using OnMessages = std::function<void(std::span<const Message> messages)>;

  // While its connections hold over `buffer_bytes_max` together, the one with most is closed.
  // Throws if it cannot listen there.
  ZmtpPort(Loop& loop, Metrics& metrics, const Address& address, zmtp::Peer peers,
           std::size_t buffer_bytes_max, OnMessages on_messages = {});
  ~ZmtpPort();

  // Never waits: a subscriber that is too far behind misses the message.
  void publish(std::string_view topic, std::string_view body);

 private:
  class Connections;
  std::unique_ptr<Connections> connections_;
};

}  // namespace crosstalk::store
