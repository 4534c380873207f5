#include "wins/repeats.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace crosstalk::wins {
namespace {

// One wrong timestamp must not empty the window, but after a quiet week they are all far ahead.
constexpr Duration far_jump = 24h;
constexpr std::int32_t doubts_max = 8;

constexpr std::size_t buckets_min = 1024;
constexpr std::uint32_t serial_max = 1U << 31;

}  // namespace

RepeatWindow::RepeatWindow(Duration length, std::size_t size_max, const WindowStart& start)
    : length_{length},
      size_max_{size_max},
      resumed_offset_{start.offset},
      clock_{start.clock},
      doubts_{start.doubts},
      buckets_(buckets_min) {}

bool RepeatWindow::repeats(Identity identity, std::int64_t offset, std::optional<WallTime> time) {
  if (time && offset != resumed_offset_) advance_clock(*time);
  while (!entries_.empty() && (entries_.size() >= size_max_ ||
                               clock_ - from_epoch_ms(entries_.front().clock_ms) > length_)) {
    entries_.pop_front();
    ++first_serial_;
  }
  const std::size_t size = entries_.size();
  const bool is_sparse = buckets_.size() > buckets_min && size * 64 < buckets_.size();
  if (size >= buckets_.size() || is_sparse || first_serial_ > serial_max) rebuild_buckets();

  entries_.push_back({identity.low, identity.high, 0, offset, epoch_ms(clock_), doubts_});
  if (!link(entries_.back(), static_cast<std::uint32_t>(first_serial_ + size))) return false;
  for (std::uint32_t serial = entries_.back().earlier; serial >= first_serial_;) {
    const Entry& entry = entries_[serial - first_serial_];
    if (entry.low == identity.low && entry.high == identity.high) return true;
    serial = entry.earlier;
  }
  return false;
}

WindowStart RepeatWindow::start() const {
  if (entries_.empty()) return {};
  const Entry& first = entries_.front();
  return {first.offset, from_epoch_ms(first.clock_ms), static_cast<std::int32_t>(first.doubts)};
}

void RepeatWindow::advance_clock(WallTime time) {
  const bool started = clock_ != WallTime{};
  if (started && time - clock_ > far_jump && ++doubts_ < doubts_max) return;
  doubts_ = 0;
  clock_ = std::max(clock_, time);
}

bool RepeatWindow::link(Entry& entry, std::uint32_t serial) {
  Bucket& bucket = buckets_[bucket_of(entry.low)];
  const std::uint32_t held = bucket.newest >= first_serial_ ? bucket.marks : 0;
  const std::uint32_t marks = 1U << (entry.high & 31) | 1U << (entry.high >> 27);
  entry.earlier = bucket.newest;
  bucket = {serial, held | marks};
  return (held & marks) == marks;
}

void RepeatWindow::rebuild_buckets() {
  const std::size_t room = std::min(entries_.size() * 8, size_max_);
  buckets_ = std::vector<Bucket>(std::max(buckets_min, std::bit_ceil(room)));
  std::uint32_t serial = first_serial_ = 1;
  for (Entry& entry : entries_) link(entry, serial++);
}

}  // namespace crosstalk::wins
