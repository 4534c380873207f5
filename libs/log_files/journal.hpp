#pragma once

#include <optional>
#include <string>

#include "log_files/batch.hpp"
#include "log_files/formats.hpp"
#include "log_files/shelf.hpp"
#include "log_files/turns.hpp"
#include "log_lines/position.hpp"
#include "log_lines/rotation.hpp"

namespace crosstalk::log_files {

// Changes an output's files and its Kafka positions as one, for any number of loggers.
//
// A commit is written aside, whole, and one rename makes it count. Only then do the files change,
// in ways that are harmless to repeat: given bytes at a given offset, or a new file moved into
// place. Whoever has the next turn finishes what was left. Nothing is ever taken back, so a reader
// of the files sees only records that stay.
class Journal {
 public:
  // `name` sets the output apart from others in the folder.
  Journal(const Path& folder, const std::string& name, log_lines::Rotation rotation,
          Duration patience = 5s);

  log_lines::Positions positions();
  // False, with nothing written, if another logger has moved one of those positions. The batch is
  // emptied as soon as it is refused or counts; after an exception, call again with what it holds.
  bool commit(Batch& batch, const log_lines::Moves& moves);
  // Whether an exception has left a commit that the files lack. Any call finishes it.
  bool unfinished() const { return unfinished_; }
  void close_periods(WallTime ended_by);

  // The same for all loggers that have the output open, and new if there is no other. A consumer
  // group of that name need not wait for the members that have died.
  std::string crew();

  const Shelf& shelf() const { return shelf_; }

 private:
  Turn begin();
  void write_draft(const Turn& turn, const Batch::Piles& piles,
                   const log_lines::Positions& positions) const;
  void finish(const Turn& turn);
  void append(const Turn& turn, const Entry& entry) const;

  Path folder_;
  Path home_;
  log_lines::Rotation rotation_;
  Turns turns_;
  Shelf shelf_;
  bool unfinished_ = false;
  std::optional<Descriptor> crew_;
};

}  // namespace crosstalk::log_files
