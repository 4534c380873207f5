#pragma once

#include <optional>
#include <string>
#include <vector>

#include "simulation/watchman.hpp"

namespace crosstalk::sim {

// Edits campaigns, stops and starts bidders and corrects the ledger, and knows what must come of
// it.
class Operator {
 public:
  Operator(Premise& premise, const Site& site, Truth& truth, Watchman& watchman);

  void edit_campaign();
  void stop_or_start();
  void correct_ledger();

  // What still differs from all that was asked for, or nothing.
  std::optional<std::string> find_difference() const;

 private:
  struct Order {
    int number = 0;
    std::optional<bool> stops = false;  // Nothing unless a leader has confirmed the last one.
  };

  void store(std::size_t campaign);
  void send_entry(const std::string& reference, const std::string& body);
  bool must_run(const campaign::Campaign& campaign) const;

  Premise& premise_;
  const Site& site_;
  Truth& truth_;
  Watchman& watchman_;
  std::vector<Order> orders_;  // The last for each bidder.
  int actions_ = 0;
};

}  // namespace crosstalk::sim
