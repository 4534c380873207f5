#pragma once

#include <cstdint>

#include "election/fence.hpp"

namespace crosstalk::election {

// A leader that has not called contend() for so long may have lost its seat.
constexpr Duration seat_life = 2s;

// One process's bid to lead. The seat is a named lock of the connection, so no clocks have to
// agree. It only keeps rivals from taking turns: what makes writes safe is the epoch.
class Seat {
 public:
  Seat(std::string region, std::string role) : fence_{std::move(region), std::move(role)} {}

  // Keeps or takes the seat if `stands`, and otherwise leaves it. Gives the epoch in which this
  // process leads, or 0. It leads for as long as nobody else has, even without the seat. `floor` is
  // the highest epoch heard of, which a restored database may not know.
  std::int64_t contend(mysql::Connection& connection, bool stands, std::int64_t floor);

 private:
  bool ask(mysql::Connection& connection, std::string_view question) const;

  Fence fence_;
  std::int64_t highest_ = 0;  // Of its own earlier epochs, none of which may come again.
  bool is_prepared_ = false;
};

}  // namespace crosstalk::election
