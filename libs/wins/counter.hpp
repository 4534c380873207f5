#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "wins/batch.hpp"
#include "wins/folder.hpp"

namespace crosstalk::wins {

struct DeadLetter {
  Outcome reason = Outcome::malformed;
  std::int64_t offset = 0;
  std::string record;
};

struct Cut {
  Batch batch;
  std::vector<DeadLetter> dead_letters;  // To be written before the batch is sent.
  std::array<std::int64_t, outcome_count> outcomes{};
};

// Counts one partition from a position on. It first replays the repeat window, which also shows
// whether the partition still holds what was counted.
class Counter {
 public:
  static constexpr std::int64_t beginning = -1;

  Counter(const Partition& partition, const Position& position, const Rules& rules,
          const Prices& prices);

  // While this is true, records are ignored. Move the reader to take_cursor().
  bool must_seek() const { return must_seek_; }
  // The offset to read next, or `beginning`.
  std::int64_t take_cursor();

  // `first_kept` is the oldest offset that Kafka still has, or negative if that is not known.
  void take(std::span<const Record> records, std::int64_t first_kept, WallTime now);
  void reach_end(std::int64_t end_offset, std::int64_t first_kept);

  // The partition has been rewritten. If reading went on past that unawares, it reports a gap.
  void doubt();

  // Nothing before this offset is left to count. Negative until that is certain.
  std::int64_t counted_to() const { return phase_ == Phase::replaying ? -1 : cursor_; }

  // All since the last cut.
  Cut cut();

 private:
  enum class Phase {
    replaying,
    counting,
    // The log was rewritten. A restored or truncated one starts with records that were counted.
    passing_old_records,
  };

  void seek(Phase phase, std::int64_t offset);
  void start_replay();
  void take(const Record& record, const Notice& notice, std::int64_t first_kept, WallTime now);
  void replay(const Record& record, const Notice& notice);
  void count(const Record& record, const Notice& notice, std::int64_t first_kept, WallTime now);
  void resume_at(std::int64_t offset, Gap::Cause cause);
  void note_window();

  Folder folder_;
  Position position_;
  Cut cut_;
  Phase phase_ = Phase::replaying;
  std::int64_t cursor_ = beginning;
  bool must_seek_ = false;
  bool rewrite_reported_ = false;
  bool is_doubted_ = false;
};

}  // namespace crosstalk::wins
