#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "log_lines/record.hpp"

namespace crosstalk::log_lines {

// How far a partition has been logged.
struct Position {
  std::int64_t next = 0;
  // Of the record before `next`, or 0 if that is unknown. A topic made anew has another one there.
  std::uint64_t fingerprint = 0;

  bool operator==(const Position&) const = default;
};

using Partition = std::pair<std::string, std::int32_t>;  // The topic and the index.
using Positions = std::map<Partition, Position>;

struct Move {
  Position from;
  Position to;
};
using Moves = std::map<Partition, Move>;

// False, and changes nothing, unless each move starts at the position held.
bool advance(Positions& positions, const Moves& moves);

std::uint64_t fingerprint_of(const Origin& origin);

// Follows the reading of one partition, and notices when it is no longer the same log.
class Cursor {
 public:
  enum class Verdict {
    take,
    skip,
    look_again,  // Offsets went back. Call start() to see whether our last record is still there.
    made_anew,   // It is not. Call start() to read from the oldest.
  };

  explicit Cursor(Position stored) : move_{stored, stored} {}

  // The offset to read from, which is negative for the oldest.
  std::int64_t start();
  Verdict on_record(std::int64_t offset, std::uint64_t fingerprint);
  Verdict on_end(std::int64_t offset);

  // From what is stored to what was taken.
  const Move& move() const { return move_; }
  void on_stored() { move_.from = move_.to; }

 private:
  Verdict went_back();

  Move move_;
  bool just_started_ = false;
};

}  // namespace crosstalk::log_lines
