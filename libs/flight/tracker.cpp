#include "flight/tracker.hpp"

#include <xxhash.h>

#include <algorithm>

#include "wins/batch.hpp"

namespace crosstalk::flight {
namespace {

// Older bids share wider cohorts, so that a backlog makes few.
constexpr Duration cohort_length = 50ms;
constexpr std::size_t cohorts_max = 256;

std::uint64_t hash(std::string_view text, std::uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}
std::uint64_t creative_id(std::string_view campaign, std::string_view creative) {
  return hash(creative, hash(campaign, 0));
}
std::uint64_t bid_id(const Auction& auction) {
  return hash(auction.request, creative_id(auction.campaign, auction.creative));
}

}  // namespace

bool Tracker::count_bid(const Auction& auction, WallTime time) {
  const Id id = creative_id(auction.campaign, auction.creative);
  auto found = creatives_.find(id);
  if (found == creatives_.end()) {
    if (auction.campaign.empty() || creatives_.size() >= caps_.creatives ||
        std::max(auction.campaign.size(), auction.creative.size()) > wins::id_size_max) {
      return false;
    }
    const Creative first{{std::string{auction.campaign}, std::string{auction.creative}}};
    found = creatives_.emplace(id, first).first;
  }
  std::vector<Cohort>& cohorts = news_of(found->second).cohorts;
  const Duration at = time.time_since_epoch();
  if (cohorts.empty() ||
      (at / cohort_length > cohorts.back().age / cohort_length && cohorts.size() < cohorts_max)) {
    cohorts.emplace_back();
  }
  cohorts.back() = {std::max(at, cohorts.back().age), cohorts.back().bids + 1};
  return true;
}

void Tracker::watch_bid(const Auction& auction, WallTime time) {
  const Id id = bid_id(auction);
  if (auction.request.empty() || noticed_at_.contains(id)) return;
  if (!admit({id, time, &creatives_.at(creative_id(auction.campaign, auction.creative))}, 0))
    return;
  std::optional<WallTime>& noticed_at = noticed_at_[id];
  for (const auto& unmatched : unmatched_wins_) {
    if (const auto win = unmatched.find(id); win != unmatched.end()) noticed_at = win->second;
  }
}

void Tracker::note_win(const Auction& auction, WallTime time) {
  const Id id = bid_id(auction);
  if (const auto bid = noticed_at_.find(id); bid != noticed_at_.end()) {
    if (!bid->second) bid->second = time;
  } else if (unmatched_wins_[0].size() < caps_.watched_bids / 2) {
    unmatched_wins_[0].try_emplace(id, time);
  }
}

void Tracker::age_to(WallTime time) {
  if (std::chrono::abs(time - unmatched_since_) > watchable_age_max) {
    unmatched_wins_[1] = std::exchange(unmatched_wins_[0], {});
    unmatched_since_ = time;
  }
  for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
    std::deque<Watched>& bids = buckets_[bucket];
    for (; !bids.empty() && bids.front().time + end_of(bucket) <= time; bids.pop_front()) {
      pass(bids.front(), bucket);
    }
  }
}

std::vector<Sighting> Tracker::take_news(WallTime now) {
  std::vector<Sighting> taken;
  for (Creative* creative : std::exchange(with_news_, {})) {
    Sighting& news = creative->news;
    for (Cohort& cohort : news.cohorts) cohort.age = now - WallTime{cohort.age};
    taken.push_back(std::exchange(news, {news.campaign, news.creative}));
    creative->has_news = false;
    forget_if_idle(*creative);
  }
  return taken;
}

Sighting& Tracker::news_of(Creative& creative) {
  if (!std::exchange(creative.has_news, true)) with_news_.push_back(&creative);
  return creative.news;
}

// Whether a bid stays never depends on its win, which would bias the sample. Half of the room goes
// to whoever comes first, and half is shared out evenly.
bool Tracker::admit(const Watched& bid, std::size_t bucket) {
  const std::size_t half = caps_.watched_bids / 2;
  const std::size_t share =
      watched_count() < half ? half : half / bucket_count / creatives_.size() + 1;
  std::uint32_t& count = bid.creative->watched.at(bucket);
  if (count >= std::min(share, caps_.watched_bids_per_bucket)) return false;
  if (bucket == 0 && watched_count() >= caps_.watched_bids) return false;
  ++count;
  buckets_.at(bucket).push_back(bid);
  return true;
}

void Tracker::pass(const Watched& bid, std::size_t bucket) {
  const auto found = noticed_at_.find(bid.id);
  const std::size_t noticed_in =
      found->second ? bucket_of(*found->second - bid.time) : bucket_count;
  if (noticed_in <= bucket) {
    std::vector<Passage>& passages = news_of(*bid.creative).passages;
    auto passage = std::ranges::find(passages, bucket, &Passage::bucket);
    if (passage == passages.end()) passage = passages.insert(passage, {bucket});
    ++(noticed_in == bucket ? passage->noticed_within : passage->noticed_before);
  }
  --bid.creative->watched.at(bucket);
  if (bucket + 1 < bucket_count && admit(bid, bucket + 1)) return;
  noticed_at_.erase(found);
  forget_if_idle(*bid.creative);
}

void Tracker::forget_if_idle(const Creative& creative) {
  if (creative.has_news || creative.watched != decltype(creative.watched){}) return;
  creatives_.erase(creative_id(creative.news.campaign, creative.news.creative));
}

}  // namespace crosstalk::flight
