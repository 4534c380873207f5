#pragma once

#include <map>
#include <string>

#include "budget_link/conversation.hpp"

namespace crosstalk::controller {

// A peer that was only frozen is asked for its whole state when it wakes.
constexpr Duration peer_silence_max = 10s;

// The conversations with consumers or aggregators, by their address on the link. Their messages
// need no earlier ones, since a batch's own position shows whether one was lost.
class Peers {
 public:
  struct Peer {
    budget_link::Conversation conversation;
    SteadyTime heard_at;
    bool needs_prices = false;
  };

  Peer& hear(const std::string& address, const budget_link::Header& header, Now now) {
    Peer& peer = peers_.try_emplace(address, budget_link::Conversation{now}).first->second;
    peer.heard_at = now.steady;
    peer.conversation.accept(header, now.steady);
    return peer;
  }

  void forget_those_silent_since(SteadyTime time) {
    std::erase_if(peers_, [time](const auto& entry) { return entry.second.heard_at < time; });
  }

  auto begin() { return peers_.begin(); }
  auto end() { return peers_.end(); }

 private:
  std::map<std::string, Peer> peers_;
};

}  // namespace crosstalk::controller
