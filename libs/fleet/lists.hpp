#pragma once

#include <string>

#include "fleet/holdings.hpp"
#include "fleet/orders.hpp"
#include "fleet/requests.hpp"
#include "fleet/retries.hpp"

namespace crosstalk::fleet {

// Has one bidder load the lists that operators have uploaded, and finds out which it has.
class Lists {
 public:
  struct Parts {
    const Orders& orders;
    Memory& memory;
    std::string section;  // Of the memory.
    Holdings& holdings;
    Requests& requests;
  };

  explicit Lists(Parts parts) : parts_{std::move(parts)} {}

  void load(SteadyTime now);
  // A bidder also gets lists from its own configuration, and can lose them to others' commands.
  void take_stock(SteadyTime now);

  // Whether any has yet to be loaded, apart from those that the bidder has failed to load.
  bool are_pending() const;

 private:
  bool is_loaded(const std::string& list, const std::string& order) const;

  Parts parts_;
  Retries retries_;
  SteadyTime take_stock_at_ = SteadyTime::min();
  bool loading_ = false;
};

}  // namespace crosstalk::fleet
