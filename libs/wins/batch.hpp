#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/money.hpp"
#include "core/time.hpp"

// What a consumer makes of a stretch of one partition, and the controller books.
namespace crosstalk::wins {

// Outsiders choose the ids in a win. Those that are too long, or too many, share `other_id`.
constexpr std::size_t id_size_max = 64;
constexpr std::string_view other_id = "(other)";

// What a topic's records are. Wins are campaigns' spend, and impressions are ad groups'.
enum class Event { win, pixel, click, bid, impression };

std::string_view name_of(Event event);
Event event_named(std::string_view name);

enum class AdType { banner, video, native, unknown };

std::string_view name_of(AdType type);
AdType ad_type_named(std::string_view name);

struct LineKey {
  std::string campaign;
  std::string creative;
  AdType type = AdType::unknown;
  std::string exchange;
  WallTime hour;

  auto operator<=>(const LineKey&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const LineKey& key) {
    return Hash::combine(std::move(hash), key.campaign, key.creative, key.type, key.exchange,
                         epoch_ms(key.hour));
  }
};

struct Tally {
  Money spend;
  std::int64_t wins = 0;
  // The part of those two that was charged without a readable price.
  Money estimated_spend;
  std::int64_t estimated_wins = 0;
  Money adjusted_spend;  // The part that entries booked.
  std::int64_t pixels = 0;
  std::int64_t clicks = 0;
  std::int64_t bids = 0;

  Tally& operator+=(const Tally& other) {
    spend += other.spend;
    wins += other.wins;
    estimated_spend += other.estimated_spend;
    estimated_wins += other.estimated_wins;
    adjusted_spend += other.adjusted_spend;
    pixels += other.pixels;
    clicks += other.clicks;
    bids += other.bids;
    return *this;
  }
  bool operator==(const Tally&) const = default;
};

struct Line {
  LineKey key;
  Tally tally;
};

struct Partition {
  std::string cluster;
  std::string topic;
  std::int32_t index = 0;
  Event event = Event::win;

  auto operator<=>(const Partition&) const = default;
};

// The first record that a later one can still repeat, and the repeat clock just after it.
struct WindowStart {
  std::int64_t offset = -1;  // Negative: the window is empty.
  WallTime clock;
  std::int32_t doubts = 0;  // Wins in a row that were far ahead of the clock.

  bool operator==(const WindowStart&) const = default;
};

// How far a partition is counted, with all that another consumer needs to go on from there.
struct Position {
  std::int64_t next_offset = -1;  // Negative: never read.
  // These two tell a topic that was made anew from the one that was counted.
  std::int64_t last_record = 0;  // A fingerprint of the record before next_offset, or 0 for none.
  WallTime latest_time;          // The greatest of Kafka's own timestamps.
  WindowStart window;
  WallTime counted_since;  // Kafka's timestamp of the first record, or the first after a gap.

  bool operator==(const Position&) const = default;
};

// A place where counting could not go on from one offset to the next.
struct Gap {
  enum class Cause {
    expired,    // Kafka deleted the records before they were read.
    rewritten,  // The partition no longer holds the records that were counted.
  };
  Cause cause = Cause::expired;
  std::int64_t stopped_at = 0;
  std::int64_t resumed_at = 0;

  bool operator==(const Gap&) const = default;
};

std::string_view name_of(Gap::Cause cause);

struct Batch {
  Partition partition;
  Position from;
  Position to;
  std::vector<Line> lines;
  std::vector<Gap> gaps;
};

}  // namespace crosstalk::wins
