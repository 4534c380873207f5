#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "core/address.hpp"
#include "daemon/metrics.hpp"
#include "loop/loop.hpp"
#include "store/keyspace.hpp"

namespace crosstalk::store {

// Sends the keyspace to whoever connects, as fast as each reads it.
// Destroy it only once its loop has stopped.
class SnapshotServer {
 public:
  // Runs on the loop after a transfer, for each key that was too large for it.
  using OnLeftOut = std::function<void(std::string_view key)>;

  // Throws if it cannot listen there.
  SnapshotServer(Loop& loop, Metrics& metrics, const Address& address, const Keyspace& keys,
                 OnLeftOut on_left_out);
  ~SnapshotServer();

 private:
  class Clients;
  std::unique_ptr<Clients> clients_;
};

}  // namespace crosstalk::store
