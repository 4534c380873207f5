#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "elastic/sums.hpp"

// What is sent to a search server, and what its replies mean. All that is not a whole answer throws
// Unknown.
namespace crosstalk::elastic {

// For RTB4FREE's placeholders. Its queries include both ends.
struct Placeholders {
  WallTime from;
  WallTime until;  // Not included.
  Money price_max;
};

std::string fill(std::string query, const Placeholders& values);

// Throws unless the reply is a success. The text has the server's own reason.
void check_status(int status, std::string_view body);

// What an index has shown in all replies so far, by which a period with only odd records is told
// from an index that lacks a field.
struct Precedent {
  bool has_campaigns = false;
  std::optional<Money> highest_price;
};

// Adds up the replies to one query: the pages of ours, or the single reply to one of RTB4FREE's.
class Pages {
 public:
  explicit Pages(Precedent& precedent) : precedent_{precedent} {}

  // Gives the query for the next page, if there may be one.
  std::optional<std::string> add(std::string_view query, std::string_view reply);
  // A win without a usable price costs the most that its creative, or else any, has paid.
  Sums sums();

 private:
  class Reader;

  Precedent& precedent_;
  Sums sums_;
  std::map<std::pair<std::string, Creative>, std::int64_t> unpriced_;
  bool saw_nameless_ = false;
};

// The time of the newest record, if there is one.
std::optional<WallTime> read_last_log(std::string_view reply);

// The content of an `elk.simFile`.
Reading read_simulation(std::string_view json, const budget::Periods& now);

}  // namespace crosstalk::elastic
