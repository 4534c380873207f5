#include "wins/counter.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <utility>

namespace crosstalk::wins {
namespace {

// Never 0. The head of a win holds its request id.
std::int64_t fingerprint(const Record& record) {
  const std::string_view head = record.value.substr(0, 64);
  const std::uint64_t seed = epoch_ms(record.time) + record.value.size();
  return static_cast<std::int64_t>(XXH3_64bits_withSeed(head.data(), head.size(), seed) | 1);
}

// Transactions and compaction leave holes in the offsets too, but lose no win.
bool has_expired(std::int64_t offset, std::int64_t first_kept) {
  return first_kept < 0 || first_kept > offset;
}

}  // namespace

Counter::Counter(const Partition& partition, const Position& position, const Rules& rules,
                 const Prices& prices)
    : folder_{partition.event, rules, prices}, position_{position}, cut_{{partition, position}} {
  start_replay();
}

std::int64_t Counter::take_cursor() {
  must_seek_ = false;
  return cursor_;
}

void Counter::take(std::span<const Record> records, std::int64_t first_kept, WallTime now) {
  while (!records.empty()) {
    for (const Notice& notice : folder_.read(records, now)) {
      take(records.front(), notice, first_kept, now);
      records = records.subspan(1);
    }
  }
}

void Counter::take(const Record& record, const Notice& notice, std::int64_t first_kept,
                   WallTime now) {
  if (must_seek_) return;
  cursor_ = record.offset + 1;
  if (phase_ == Phase::passing_old_records) {
    if (record.time >= WallTime{} && record.time <= position_.latest_time) return;
    resume_at(record.offset, Gap::Cause::rewritten);
  } else if (record.offset < position_.next_offset) {
    return phase_ == Phase::replaying ? replay(record, notice) : start_replay();
  }
  count(record, notice, first_kept, now);
}

void Counter::reach_end(std::int64_t end_offset, std::int64_t first_kept) {
  if (must_seek_) return;
  const bool saw_records = cursor_ != beginning;
  cursor_ = end_offset;
  if (phase_ == Phase::passing_old_records) {
    if (!saw_records) return resume_at(end_offset, Gap::Cause::rewritten);
    // The position stays: more old records may still be on their way back.
    if (!std::exchange(rewrite_reported_, true)) {
      cut_.batch.gaps.push_back({Gap::Cause::rewritten, position_.next_offset, end_offset});
    }
  } else if (end_offset < position_.next_offset) {
    phase_ == Phase::replaying ? seek(Phase::passing_old_records, beginning) : start_replay();
  } else {
    phase_ = Phase::counting;
    if (position_.next_offset < 0) position_.next_offset = end_offset;
    if (end_offset > position_.next_offset && has_expired(position_.next_offset, first_kept)) {
      resume_at(end_offset, Gap::Cause::expired);
    }
  }
}

void Counter::doubt() {
  if (phase_ != Phase::counting || !cut_.batch.gaps.empty()) return;
  is_doubted_ = true;
  start_replay();
}

Cut Counter::cut() {
  // The replay found its last record, so that is already one of the new log's.
  if (phase_ == Phase::counting && std::exchange(is_doubted_, false)) {
    const std::int64_t offset = position_.next_offset;
    cut_.batch.gaps.push_back({Gap::Cause::rewritten, offset, offset});
  }
  note_window();
  cut_.batch.to = position_;
  cut_.batch.lines = folder_.take_lines();
  return std::exchange(cut_, Cut{{cut_.batch.partition, position_}});
}

void Counter::seek(Phase phase, std::int64_t offset) {
  if (phase == Phase::passing_old_records) is_doubted_ = false;
  phase_ = phase;
  cursor_ = offset;
  must_seek_ = true;
}

void Counter::start_replay() {
  note_window();
  folder_.reset_window(position_.window);
  if (position_.last_record == 0) return seek(Phase::replaying, beginning);
  const std::int64_t window_offset = position_.window.offset;
  seek(Phase::replaying, window_offset >= 0 ? window_offset : position_.next_offset - 1);
}

void Counter::replay(const Record& record, const Notice& notice) {
  const bool is_last = record.offset + 1 == position_.next_offset;
  if (position_.last_record == 0 || (is_last && fingerprint(record) != position_.last_record)) {
    return seek(Phase::passing_old_records, beginning);
  }
  if (position_.window.offset >= 0 && record.offset >= position_.window.offset) {
    folder_.recall(record, notice);
  }
  if (is_last) phase_ = Phase::counting;
}

void Counter::count(const Record& record, const Notice& notice, std::int64_t first_kept,
                    WallTime now) {
  phase_ = Phase::counting;
  const std::int64_t expected = position_.next_offset;
  if (record.offset > expected && expected >= 0 && has_expired(expected, first_kept)) {
    resume_at(record.offset, Gap::Cause::expired);
  }
  const Outcome outcome = folder_.add(record, notice);
  ++cut_.outcomes[static_cast<std::size_t>(outcome)];
  if (is_dead(outcome) && cut_.batch.partition.event == Event::win) {
    cut_.dead_letters.push_back({outcome, record.offset, std::string{record.value}});
  }
  if (position_.last_record == 0) {
    position_.counted_since = record.time > WallTime{} ? std::min(record.time, now) : now;
  }
  position_.next_offset = record.offset + 1;
  position_.last_record = fingerprint(record);
  if (record.time <= now + clock_skew_max) {
    position_.latest_time = std::max(position_.latest_time, record.time);
  }
}

void Counter::resume_at(std::int64_t offset, Gap::Cause cause) {
  if (!std::exchange(rewrite_reported_, false)) {
    cut_.batch.gaps.push_back({cause, position_.next_offset, offset});
  }
  // The window's records are gone, so no replay could bring it back.
  folder_.reset_window({});
  position_ = {.next_offset = offset, .latest_time = position_.latest_time};
  phase_ = Phase::counting;
}

// Until a replay is over, the window holds only a part of what the position describes.
void Counter::note_window() {
  if (phase_ == Phase::counting) position_.window = folder_.window_start();
}

}  // namespace crosstalk::wins
