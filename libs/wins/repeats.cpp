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
      doubts_{start.doubts} {}

bool RepeatWindow::repeats(Identity identity, std::int64_t offset, std::optional<WallTime> time) {
  if (time && offset != resumed_offset_) advance_clock(*time);
  while (!entries_.empty() && (entries_.size() >= size_max_ ||
                               clock_ - from_epoch_ms(entries_.front().clock_ms) > length_)) {
    entries_.pop_front();
    ++first_serial_;
  }
  if (entries_.size() * 2 >= buckets_.size() || first_serial_ > serial_max) rebuild_buckets();

  const auto serial = static_cast<std::uint32_t>(first_serial_ + entries_.size());
  std::uint32_t earlier = std::exchange(buckets_[identity.low & (buckets_.size() - 1)], serial);
  entries_.push_back({identity.low, identity.high, earlier, offset, epoch_ms(clock_), doubts_});
  while (earlier >= first_serial_) {
    const Entry& entry = entries_[earlier - first_serial_];
    if (entry.low == identity.low && entry.high == identity.high) return true;
    earlier = entry.earlier;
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

void RepeatWindow::rebuild_buckets() {
  buckets_.assign(std::max(buckets_min, std::bit_ceil(entries_.size() * 8)), 0);
  std::uint32_t serial = first_serial_ = 1;
  for (Entry& entry : entries_) {
    entry.earlier = std::exchange(buckets_[entry.low & (buckets_.size() - 1)], serial++);
  }
}

}  // namespace crosstalk::wins
