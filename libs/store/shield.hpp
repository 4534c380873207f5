#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "protocol/context.hpp"
#include "store/command_check.hpp"
#include "store/lease.hpp"
#include "store/record.hpp"
#include "store/verdict.hpp"

namespace crosstalk::store {

// A well-formed operation, with what the rules ask about it.
struct Write {
  protocol::Operation operation;
  bool is_status_map = false;
  bool is_list_of_names = false;
  std::optional<Record> stored;  // What its key holds now.
};

// Who may write which key, and who may command.
//
// Outsiders choose keys: a bid makes a bidder `hmset` the request's id, and a win URL makes it
// `del` any key at all. They cannot cause a `set`, nor shape a payload.
class Shield {
 public:
  // `deadman_key` is guarded beside the one that the lease names.
  Shield(const Lease& lease, std::string deadman_key)
      : lease_{lease}, deadman_key_{std::move(deadman_key)} {}

  Verdict judge(const Write& write, const Now& now) const;
  Verdict judge(const CheckedCommand& command, SteadyTime now) const;

  bool is_managers_key(std::string_view key) const;

  // An origin that sends a status map is a bidder's.
  void note_bidder(std::string_view origin, SteadyTime now);

 private:
  Verdict judge_managers_key(const Write& write, SteadyTime now) const;

  const Lease& lease_;
  std::string deadman_key_;
  std::map<std::string, SteadyTime, std::less<>> bidders_last_heard_;
};

}  // namespace crosstalk::store
