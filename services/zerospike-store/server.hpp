#pragma once

#include "daemon/daemon.hpp"
#include "journal.hpp"
#include "lease_keeper.hpp"
#include "settings.hpp"
#include "snapshot_server.hpp"
#include "store/relay.hpp"
#include "tally.hpp"
#include "zmtp_port.hpp"

namespace crosstalk::store {

// The relay, between its sockets and its files.
class Server final : public Service, private Outlet {
 public:
  Server(Host& host, const Settings& settings);

  // None, even with a failing disk: a store taken out of service could not stop the bidders.
  std::vector<std::string> problems() const override { return {}; }

 private:
  void publish(std::string_view topic, std::string_view body) override;
  void persist(std::string_view encoded_record) override;
  void receive(std::span<const Message> messages);
  void tick();

  std::filesystem::path path_;
  Keyspace keys_;
  Journal journal_;
  LeaseKeeper lease_keeper_;
  Relay relay_;
  Tally tally_;
  prometheus::Gauge& key_count_;
  prometheus::Gauge& data_bytes_;
  prometheus::Counter& writes_not_kept_;

  ZmtpPort subscribers_;
  ZmtpPort publishers_;
  SnapshotServer snapshots_;
  Timer ticker_;
};

}  // namespace crosstalk::store
