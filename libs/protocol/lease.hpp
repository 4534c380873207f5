#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/time.hpp"

// The manager's lease, on the store's internal link. The store answers each request.
namespace crosstalk::protocol {

inline constexpr Duration lease_life = 5s;
inline constexpr Duration lease_takeover_silence = 2s;
inline constexpr Duration lease_renewal_period = 500ms;

// How every holder's name begins. A store that has never seen a lease relays the Java manager, but
// not one of ours: that one has failed to reach the lease's port, and nothing would notice its
// death.
inline constexpr std::string_view holder_prefix = "crosstalk-manager-";

struct LeaseRequest {
  // New at each start of a manager. It is the `origin` of its store operations, and the id of each
  // of its commands begins with it and a colon.
  std::string holder;
  std::string deadman_key;
  bool release = false;  // Otherwise it claims or renews.
  // It cannot steer yet. The claim keeps other managers off, but does not keep the bidders running.
  bool preparing = false;
};

struct LeaseAnswer {
  bool granted = false;
  // Whether this claim began a new tenure, so that the manager's messages may have been withheld
  // or another's obeyed: it is the first since the store started, the lease ran out or another
  // held it.
  bool fresh = false;
  // Whether another manager may have held it last, and so may have changed what managers store.
  bool handed_over = false;
};

std::string encode(const LeaseRequest& request);
std::string encode(const LeaseAnswer& answer);
std::optional<LeaseRequest> decode_lease_request(std::string_view message);
std::optional<LeaseAnswer> decode_lease_answer(std::string_view message);

}  // namespace crosstalk::protocol
