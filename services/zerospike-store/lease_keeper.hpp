#pragma once

#include <atomic>
#include <filesystem>
#include <string>

#include "daemon/daemon.hpp"
#include "store/lease.hpp"
#include "zeromq/link.hpp"

namespace crosstalk::store {

// Answers managers' claims, and keeps the lease in a file so that a restart does not forget it.
class LeaseKeeper {
 public:
  // `on_request` runs on the loop after each claim or release.
  LeaseKeeper(Host& host, std::uint16_t port, std::filesystem::path path, Task on_request);

  const Lease& lease() const { return lease_; }
  void tick(SteadyTime now);

 private:
  void answer(const std::string& peer, std::string_view message);
  void save(const std::string& contents);

  std::filesystem::path path_;
  Task on_request_;
  Lease lease_;
  std::string saved_;
  prometheus::Gauge& held_;
  prometheus::Gauge& lapsed_;
  zeromq::LinkServer link_;

  std::atomic<bool> save_failed_ = false;
  log::Outage outage_{"Saving the lease"};  // The saver's.
  Worker saver_;
};

}  // namespace crosstalk::store
