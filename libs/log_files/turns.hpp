#pragma once

#include <string>

#include "core/time.hpp"
#include "log_files/disk.hpp"

namespace crosstalk::log_files {

// The right to change an output's files, which the loggers that share them take in turn.
//
// All state lies in one folder, and taking the turn renames it. Each change names that folder in
// its path, so a logger that was frozen, and has lost its turn, can change nothing. For the same
// reason, never make parents for a path in it.
class Turn {
 public:
  const Path& folder() const { return folder_; }
  // For work in progress. No other turn has this name.
  Path draft() const { return folder_ / ("draft-" + folder_.filename().string()); }
  // Throws if another logger has taken over.
  void confirm() const;
  void discard(const std::string& name) const;

 private:
  friend class Turns;
  Turn(Descriptor lock, Path folder) : lock_{std::move(lock)}, folder_{std::move(folder)} {}

  Descriptor lock_;
  Path folder_;
};

class Turns {
 public:
  // Waits that long for another logger's turn to end, and then takes it away.
  Turns(Path home, Duration patience) : home_{std::move(home)}, patience_{patience} {}

  Turn take();

 private:
  Descriptor wait_in_line() const;
  void found() const;

  Path home_;
  Duration patience_;
  Path last_;
};

}  // namespace crosstalk::log_files
