#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "protocol/context.hpp"
#include "store/keyspace.hpp"
#include "store/lease.hpp"
#include "store/message.hpp"
#include "store/shield.hpp"

namespace crosstalk::store {

// Where a relay's decisions go. Neither call may block, or call back into the relay.
class Outlet {
 public:
  virtual ~Outlet() = default;

  virtual void publish(std::string_view topic, std::string_view body) = 0;
  virtual void persist(std::string_view encoded_record) = 0;
};

struct RelaySettings {
  std::string commands_topic = "commands";
  std::string responses_topic = "responses";
  std::string deadman_key{protocol::default_deadman_key};
  // Past this, bid records and new counters are relayed but not kept.
  std::size_t data_bytes_max = std::size_t{4} << 30;
};

// All that the store does with a message: withhold it, or pass it on and keep its effect.
class Relay {
 public:
  Relay(RelaySettings settings, Keyspace& keys, const Lease& lease, Outlet& outlet);

  // Makes receiving these messages faster, and changes nothing else.
  void expect(std::span<const Message> messages) const;
  Verdict receive(const Message& message, const Now& now);

  // Call it often, and when the lease changes: it stops bidders while the lease is lapsed.
  void tick(const Now& now);

  // Publishes the key's value in a moment, once however often it is asked meanwhile.
  void resend_soon(std::string_view key, SteadyTime now);

  std::uint64_t writes_not_kept() const { return writes_not_kept_; }

 private:
  Verdict receive_operation(std::string_view body, const Now& now);
  Verdict receive_command(std::string_view body, const Now& now);
  void note_response(std::string_view body, WallTime now);

  void keep(const Write& write, std::string_view body);
  void count(const Write& write);
  void put(const Record& record);
  void remove(std::string_view key);

  void repair(const Write& refused, const Now& now);
  void resend(std::string_view key, WallTime now);
  void resend_counter(const Record& counter);
  void publish_operation(std::string_view body);

  RelaySettings settings_;
  Keyspace& keys_;
  const Lease& lease_;
  Outlet& outlet_;
  Shield shield_;
  protocol::OperationReader reader_;

  std::set<std::string> to_resend_;
  SteadyTime resend_due_;
  std::optional<SteadyTime> last_stop_;  // Of this lapse.
  std::uint64_t stops_sent_ = 0;
  std::uint64_t writes_not_kept_ = 0;
};

}  // namespace crosstalk::store
