#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "wins/batch.hpp"

namespace crosstalk::wins {

// 96 bits of a hash: a trillion wins have less than one chance in ten billion of a false repeat.
struct Identity {
  std::uint64_t low = 0;
  std::uint32_t high = 0;
};

// The recent wins of one partition. Every win enters, repeats too, so the window depends only on
// the records since start(): replaying those gives the same answers as never having stopped.
class RepeatWindow {
 public:
  RepeatWindow(Duration length, std::size_t size_max, const WindowStart& start = {});

  // Whether an earlier win in the window has this identity. Without a `time` the clock stands.
  bool repeats(Identity identity, std::int64_t offset, std::optional<WallTime> time);

  // Makes a later repeats() quicker: the table is far larger than the processor's caches.
  void prefetch(Identity identity) const { __builtin_prefetch(&buckets_[bucket_of(identity.low)]); }

  WindowStart start() const;

 private:
  // Entries of one bucket are chained, newest first. A chain ends where it leaves the window, so
  // forgetting a win costs no look-up.
  struct Entry {
    std::uint64_t low;
    std::uint32_t high;
    std::uint32_t earlier;  // A serial number.
    std::int64_t offset;
    std::int64_t clock_ms : 56;
    std::int64_t doubts : 8;
  };

  struct Bucket {
    std::uint32_t newest = 0;  // A serial number.
    std::uint32_t marks = 0;   // A Bloom filter of the chain, which spares most walks along it.
  };

  void advance_clock(WallTime time);
  std::size_t bucket_of(std::uint64_t low) const { return low & (buckets_.size() - 1); }
  // Puts the entry at the head of its chain. False if no other there can be the same.
  bool link(Entry& entry, std::uint32_t serial);
  void rebuild_buckets();

  Duration length_;
  std::size_t size_max_;
  std::int64_t resumed_offset_;
  WallTime clock_;
  std::int32_t doubts_;
  std::deque<Entry> entries_;
  std::uint32_t first_serial_ = 1;
  std::vector<Bucket> buckets_;
};

}  // namespace crosstalk::wins
