#pragma once

#include <deque>
#include <vector>

#include "simulation/daemon.hpp"

namespace crosstalk::fleet {
class FakeBidder;
}

namespace crosstalk::sim {

// All the machines of a run.
struct Site {
  using Group = std::deque<Daemon>;

  Group stores;
  Group controllers;
  Group managers;
  Group consumers;
  Group aggregators;
  Group bidders;

  // Null while it is down or frozen.
  const fleet::FakeBidder* bidder(std::size_t index) const;
  std::vector<Daemon*> daemons();
};

}  // namespace crosstalk::sim
