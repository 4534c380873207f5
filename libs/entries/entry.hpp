#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "wins/batch.hpp"

// Spend that is booked by hand or by an import, rather than counted from Kafka.
namespace crosstalk::entries {

enum class Kind { adjustment, dead_letter, opening_balance };

std::string_view name_of(Kind kind);

struct Entry {
  std::string reference;  // Each is booked once, in all regions together.
  Kind kind = Kind::adjustment;
  std::string note;
  std::string caller;
  std::vector<wins::Line> lines;  // Of a tally, only spend, wins, pixels and clicks are used.
};

enum class Outcome {
  booked,
  repeated,   // The reference is already booked, with the same lines.
  conflict,   // The same, with other lines.
  too_large,  // The ledger's sums could overflow.
  unknown,    // MySQL failed. Sending the entry again is safe, and settles it.
};

class Invalid : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The body of POST /entries. Throws Invalid, with a message for the sender.
Entry parse(std::string_view json, WallTime now);
std::string to_json(const Entry& entry);

// The same for the same lines, in any order.
std::int64_t digest_of(const Entry& entry);
// Its nanos and counts, added up without their signs. No sum in the ledger moves by more.
std::int64_t magnitude_of(const Entry& entry);
// For all entries together. It leaves over half of a sum's range to wins.
constexpr std::int64_t magnitude_max = 4'000'000'000'000'000'000;

}  // namespace crosstalk::entries
