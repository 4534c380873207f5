#pragma once

#include <map>
#include <string>

#include "ad_groups/in_flight.hpp"
#include "ad_groups/terms.hpp"
#include "budget/account.hpp"

namespace crosstalk::ad_groups {

struct Rules {
  Duration expiry = 5min;  // Of a reservation that no impression has paid off.
  double impression_rate = 0.5;
  double action_rate = 1;
  budget::Zone zone;
};

// What one gate has of a group's budget. All amounts are totals, as its reports give them.
struct Holding {
  Money used;
  std::int64_t insertions = 0;
  Money ceiling;  // It cannot have used more. What lies between the two is closed to others.

  // The rest is not stored.
  Money limit;    // What it should keep. The ceiling comes down once the gate has taken this in.
  Money durable;  // No restart can find a lower ceiling in MySQL, so this much may be offered.
  Money storing;  // The ceiling that is on its way there.
  Money told;
  Money told_reserve;

  static Holding at(Money used, std::int64_t insertions, Money ceiling) {
    return {used, insertions, ceiling, ceiling, ceiling, ceiling, ceiling};
  }
  Money offer() const { return std::min(limit, durable); }
  Money unused() const { return ceiling - used; }
};

struct Group {
  Terms terms;
  InFlight in_flight;
  std::map<std::string, Holding> holdings;  // By gate.

  // The rest is not stored with it.
  budget::Account account;
  std::string last_refused_by;

  double set_rate(const Rules& rules) const;
  // For one insertion.
  Money reserve(const Rules& rules) const;
  Money actual(const budget::Periods& now) const { return account.spend(now).daily; }
  // What gates hold and have not reported as used.
  Money granted() const;
  // What all gates together may hold. It is negative if the group is over its budget.
  Money headroom(const Rules& rules, const budget::Periods& now) const;
};

}  // namespace crosstalk::ad_groups
