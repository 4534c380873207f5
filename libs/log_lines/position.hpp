#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "log_lines/record.hpp"

namespace crosstalk::log_lines {

// A place in a partition, by which its log can be known again.
struct Mark {
  std::int64_t next = 0;
  // Of the record before `next`, or 0 if that is unknown. A topic made anew has another one there.
  std::uint64_t fingerprint = 0;
  WallTime latest;  // No record before `next` is later.

  bool operator==(const Mark&) const = default;
};

// How far a partition has been logged.
struct Position {
  Mark last;
  // Oldest first, and sparser with age. A log that has only lost its tail still has one of them.
  std::vector<Mark> earlier;
  // How far it had been logged before that loss, until the first new record.
  Mark before_loss;

  bool operator==(const Position&) const = default;
};

// All but `last.next`, as numbers and spaces. Whatever a text lacks at its end is taken as unknown.
std::string note_of(const Position& position);
Position position_of(std::int64_t next, std::string_view note);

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
    look_again,  // Offsets went back. Call start() to see which of our records are still there.
    cut_short,   // An earlier one is, so only the tail was lost. Skip it and go on.
    made_anew,   // None is. Call start() to read from the oldest.
  };

  explicit Cursor(const Position& stored) : move_{stored, stored} {}

  // The offset to read from, which is negative for the oldest.
  std::int64_t start();
  // `time` is the record's own, but not in the future.
  Verdict on_record(std::int64_t offset, std::uint64_t fingerprint, WallTime time);
  Verdict on_end(std::int64_t offset);

  // From what is stored to what was taken.
  const Move& move() const { return move_; }
  void on_stored() { move_.from = move_.to; }

 private:
  Verdict went_back();
  void keep_mark();

  Move move_;
  bool just_started_ = false;
  bool searching_ = false;
};

}  // namespace crosstalk::log_lines
