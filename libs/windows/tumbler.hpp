#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"
#include "windows/checkpoint.hpp"
#include "windows/integer.hpp"

namespace crosstalk::windows {

// As many as a checkpoint can list in the 4,096 bytes that brokers allow it.
inline constexpr std::size_t open_windows_max = 100;

struct Rules {
  Duration size{};
  Duration grace{};      // How long after its end a window stays open, in stream time.
  Duration ahead_max{};  // How far past the wall clock a record's time is believed.
  // Without it, the rules are Kafka Streams': a late record is dropped. With it, every record is
  // summed: a late one opens its window again, for a further result. Stream time then never passes
  // the wall clock, so that one sender's fast clock does not make the others late.
  bool keeps_all = false;
  std::size_t bytes_max = 64 << 20;  // Of open windows. Past it, the oldest closes early.
};

// What one record adds.
struct Fact {
  std::string_view key;
  Integer amount;
  bool marked = false;
  std::string_view source;  // If set, each source adds to a key only once in a window.
  bool flawed = false;      // It is summed, but reported as malformed.
};

struct Sum {
  Integer total;
  Integer marked;  // The part of the total from marked facts.
  WallTime latest;
};

struct Window {
  WallTime start;
  WallTime end;
  std::int64_t first_offset = 0;
  absl::flat_hash_map<std::string, Sum> sums;
  absl::flat_hash_set<std::string> sources;  // Each with its key.
  std::size_t bytes = 0;                     // Roughly.
  bool cut_short = false;                    // It closed for want of room.

  std::vector<const std::pair<const std::string, Sum>*> in_key_order() const;
};

enum class Outcome { summed, late, ahead, repeat, malformed, replayed };

// Sums one partition's records in tumbling windows, aligned to the epoch. Stream time is the
// greatest record time so far, and a window closes when that reaches its end plus the grace.
class Tumbler {
 public:
  explicit Tumbler(const Rules& rules, std::int64_t position = -1);
  // Give it the records from checkpoint.replay_from() on. Throws if windows of another size are
  // open.
  Tumbler(const Rules& rules, Checkpoint checkpoint);

  // Records come in the order of their offsets. A null fact is one that could not be read.
  Outcome add(std::int64_t offset, WallTime time, const Fact* fact, WallTime now);
  // There are no more records before `offset`.
  void reach(std::int64_t offset) { position_ = std::max(position_, offset); }
  // For a partition that has been read to its end: closes what the wall clock has left behind.
  void close_by_clock(WallTime now);

  // Oldest first. Store their results together with the checkpoint that follows them.
  std::vector<Window> take_closed() { return std::exchange(closed_, {}); }
  bool has_closed() const { return !closed_.empty(); }
  Checkpoint checkpoint() const;

  bool is_replaying() const { return position_ < restored_.position; }
  const std::map<WallTime, Window>& open() const { return open_; }

 private:
  using Place = std::map<WallTime, Window>::iterator;

  WallTime start_of(WallTime time) const;
  Window& window_at(WallTime time, std::int64_t offset);
  bool sum(Window& window, WallTime time, const Fact& fact);
  void replay(std::int64_t offset, WallTime time, const Fact& fact);
  void advance(WallTime time);
  Place close(Place place);

  Rules rules_;
  Checkpoint restored_;
  std::int64_t position_;
  WallTime stream_time_;
  WallTime closed_before_;  // Stream time has closed the windows that start before this.
  std::map<WallTime, Window> open_;
  std::vector<Window> closed_;
  std::size_t bytes_ = 0;
};

// Such as 2022-05-26T19:00:00.000Z.
std::string text_of(WallTime time);

}  // namespace crosstalk::windows
