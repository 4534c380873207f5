#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <array>
#include <deque>
#include <optional>
#include <string_view>

#include "flight/sighting.hpp"

namespace crosstalk::flight {

// What a bid and its win have in common.
struct Auction {
  std::string_view campaign;
  std::string_view creative;
  std::string_view request;
};

struct Caps {
  std::size_t creatives = 200'000;
  std::size_t watched_bids = 1'000'000;         // In all. Each takes about 50 bytes.
  std::size_t watched_bids_per_bucket = 2'048;  // Of one creative.
};

// Counts every bid, and watches a bounded sample of them for their wins, which carry no bid time.
class Tracker {
 public:
  explicit Tracker(Caps caps = {}) : caps_{caps} {}

  // False if it cannot be counted: its ids are unusable, or there are too many creatives.
  bool count_bid(const Auction& auction, WallTime time);
  // Only for a counted bid whose win, if any, is still to be noted or was noted just now.
  void watch_bid(const Auction& auction, WallTime time);
  void note_win(const Auction& auction, WallTime time);

  // Every win up to `time` has been noted, so the sample can grow that old.
  void age_to(WallTime time);

  bool has_news() const { return !with_news_.empty(); }
  std::vector<Sighting> take_news(WallTime now);
  std::size_t watched_count() const { return noticed_at_.size(); }

 private:
  using Id = std::uint64_t;
  struct Creative {
    Sighting news;  // Its cohorts' ages are times since 1970 until they are taken.
    bool has_news = false;
    std::array<std::uint32_t, bucket_count> watched{};
  };
  struct Watched {
    Id id;
    WallTime time;
    Creative* creative;
  };

  Sighting& news_of(Creative& creative);
  bool admit(const Watched& bid, std::size_t bucket);
  void pass(const Watched& bid, std::size_t bucket);
  void forget_if_idle(const Creative& creative);

  Caps caps_;
  absl::node_hash_map<Id, Creative> creatives_;
  std::vector<Creative*> with_news_;
  std::array<std::deque<Watched>, bucket_count> buckets_;
  absl::flat_hash_map<Id, std::optional<WallTime>> noticed_at_;
  // Wins and bids come in different topics, so a win can be read first. The latest seconds' first.
  std::array<absl::flat_hash_map<Id, WallTime>, 2> unmatched_wins_;
  WallTime unmatched_since_;
};

// A bid that is older than this when it is read may have lost its win already.
constexpr Duration watchable_age_max = 2s;

}  // namespace crosstalk::flight
