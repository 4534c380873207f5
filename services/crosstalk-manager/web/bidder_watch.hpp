#pragma once

#include "../commands.hpp"
#include "console/attention.hpp"

namespace crosstalk::manager {

// What consoles show of the bidders.
class BidderWatch {
 public:
  explicit BidderWatch(const Parts& parts) : parts_{parts} {}

  void survey(SteadyTime now);

  std::size_t drifting_count() const { return drifting_.size(); }
  void add_concerns(std::vector<console::Concern>& concerns) const;
  nlohmann::json summary() const;
  nlohmann::json list() const;

 private:
  // Pacing keeps a backlog from ever being empty, so one campaign in it stands for the rest.
  struct Witness {
    std::string campaign;
    SteadyTime since;
  };

  std::size_t stopped_count() const;

  Parts parts_;
  std::map<std::string, Witness> witnesses_;  // By bidder.
  std::vector<std::string> drifting_;
};

}  // namespace crosstalk::manager
