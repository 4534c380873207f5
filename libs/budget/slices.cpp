#include "budget/slices.hpp"

#include "budget/outlook.hpp"

namespace crosstalk::budget {
namespace {

// A region that goes down keeps its slice from the others, and one that loses the database runs on
// until its slice is gone.
constexpr Duration slice_lasts = 2min;
constexpr double slice_share_min = 0.02;
constexpr double opening_share = 0.01;
// A slice is stored anew when it is off by this much of its room.
constexpr double tolerance = 0.25;
constexpr double negligible_share = 1e-4;
// In one round. At a start or at midnight all are due, and no pause should wait for them.
constexpr std::size_t proposals_max = 4000;

// What a region holds for the period. It brings a little along from the last one, so that it need
// not pause until it has reserved.
Money held(const Slice& slice, const Need& need) {
  if (slice.region.empty() || slice.period < need.period - need.period_length_max) return {};
  return slice.period < need.period ? money_of(opening_share * nanos(need.limit)) : slice.up_to;
}

}  // namespace

Money Slices::claim(const LimitKey& key, const Need& need) {
  const Slice& own = stored_[key][region_];
  const Money reserved = own.period > need.period ? Money{} : held(own, need);
  const auto [found, is_new] = needs_.try_emplace(key);
  Claim& claim = found->second;
  if (is_new || claim.need.period != need.period) claim.proposed = reserved;
  claim.need = need;
  claim.is_given_up = false;
  unsettled_.insert(key);
  return std::min(reserved, claim.proposed);
}

void Slices::give_up(const std::string& campaign) {
  for (auto claim = needs_.lower_bound({campaign});
       claim != needs_.end() && claim->first.campaign == campaign; ++claim) {
    claim->second.is_given_up = true;
    unsettled_.insert(claim->first);
  }
}

void Slices::note_stored(const Slice& slice) {
  stored_[slice.key][slice.region] = slice;
  unsettled_.insert(slice.key);
  if (slice.region == region_) touched_.insert(slice.key.campaign);
}

std::vector<Slice> Slices::propose() {
  std::vector<Slice> proposals;
  std::set<LimitKey> waiting = std::exchange(unsettled_, {});
  while (!waiting.empty() && proposals.size() < proposals_max) {
    const LimitKey key = std::move(waiting.extract(waiting.begin()).value());
    const auto found = needs_.find(key);
    if (found == needs_.end()) continue;
    Claim& claim = found->second;
    const Need& need = claim.need;
    Slice own;
    Money held_elsewhere;
    Money covered;
    for (const auto& [region, slice] : stored_[key]) {
      if (region == region_) {
        if (slice.period == need.period) own = slice;
      } else {
        held_elsewhere += held(slice, need);
        if (slice.period >= need.period) covered += slice.billed;
      }
    }
    // A region can have spent without a slice, before the limit was shared.
    held_elsewhere += std::max(need.billed_elsewhere - covered, Money{});

    const double free = nanos(need.limit - held_elsewhere - need.committed);
    double room = claim.is_given_up ? 0 : std::max(0.0, free / 2);
    if (held_elsewhere > Money{}) {
      room = std::min(
          room, std::max(need.burn * seconds(slice_lasts), slice_share_min * nanos(need.limit)));
    }
    const Money wanted = need.committed + money_of(room);
    const double error =
        std::max(std::abs(nanos(wanted - own.up_to)), nanos(need.billed - own.billed));
    const bool stays = error <= std::max(tolerance * room, negligible_share * nanos(need.limit));
    if (!stays) {
      proposals.push_back({key, region_, need.period, wanted, need.billed});
      unsettled_.insert(key);
    }
    // More than is free is stored only to warn the others, when an estimate has risen.
    const Money proposed = std::min(stays ? own.up_to : wanted, need.limit - held_elsewhere);
    if (std::exchange(claim.proposed, proposed) != proposed) touched_.insert(key.campaign);
    if (stays && claim.is_given_up) needs_.erase(found);
  }
  waiting.merge(unsettled_);
  unsettled_ = std::move(waiting);
  return proposals;
}

}  // namespace crosstalk::budget
