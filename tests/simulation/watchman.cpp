#include "simulation/watchman.hpp"

#include <algorithm>

#include "fakes/bidder.hpp"

namespace crosstalk::sim {
namespace {

// These are the promises, and so are not taken from the product's constants.
constexpr Duration stop_latency = 250ms;
constexpr Duration permit_life = 2s;

}  // namespace

Watchman::Watchman(const Premise& premise, const Site& site, const Truth& truth)
    : premise_{premise},
      site_{site},
      truth_{truth},
      counting_fails_until_{premise.lacks_room ? Instant::max() : 1s},
      bidders_(premise.bidders, {.limits = std::vector<Hold>(premise.limits.size())}) {}

void Watchman::excuse_steering(Instant until, std::optional<std::size_t> bidder) {
  for (std::size_t index = 0; index < bidders_.size(); ++index) {
    Instant& excused_until = bidders_[index].excused_until;
    if (bidder.value_or(index) == index) excused_until = std::max(excused_until, until);
  }
}

void Watchman::pardon(std::size_t bidder) {
  excuse_steering(now(), bidder);
  bidders_[bidder].stop.is_due = false;
  for (Hold& hold : bidders_[bidder].limits) hold.is_due = false;
}

void Watchman::set_stopped(std::size_t bidder, bool is_stopped) {
  bidders_[bidder].stop = is_stopped ? Hold{now()} : Hold{};
}

void Watchman::check() {
  for (std::size_t index = 0; index < bidders_.size(); ++index) {
    const fleet::FakeBidder* bidder = site_.bidder(index);
    auto& [excused_until, stop, limits] = bidders_[index];
    if (bidder == nullptr) {
      // A limit can open while it is frozen, and the resume that it finds later was rightly sent.
      for (std::size_t which = 0; which < limits.size(); ++which) {
        if (!is_spent(premise_.limits[which])) limits[which] = {};
      }
      continue;
    }
    // A reload sets prices and starts the bidder when it ends, and cannot be called off.
    if (bidder->reloads_under_way > 0) excused_until = std::max(excused_until, now() + 50ms);

    const bool was_due = stop.is_due;
    if (is_due(stop, {}, excused_until)) {
      if (!was_due) reached("operators' stops held");
      for (const auto& [campaign, held] : bidder->campaigns) {
        if (!bidder->bids_on(campaign)) continue;
        throw Violation{fmt::format("stop: {} bids on campaign {}, {} ms after an operator's stop",
                                    bidder->name, campaign, (now() - *stop.since).count())};
      }
    }

    for (std::size_t which = 0; which < limits.size(); ++which) {
      const Limit& limit = premise_.limits[which];
      Hold& hold = limits[which];
      if (!is_spent(limit)) {
        hold = {};
        continue;
      }
      if (!hold.since) {
        hold.since = now();
        trace("campaign {} has spent its limit", limit.campaign);
        if (index == 0)
          reached(now() < counting_fails_until_ ? "limits spent under faults" : "limits spent");
      }
      const Duration patience = *hold.since < counting_fails_until_ ? permit_life : 0ms;
      if (is_due(hold, patience, excused_until) &&
          bidder->bids_on(limit.campaign, limit.creative)) {
        throw Violation{
            fmt::format("overspend: {} bids on campaign {}, {} ms after its limit was spent",
                        bidder->name, limit.campaign, (now() - *hold.since).count())};
      }
    }
  }
}

bool Watchman::is_spent(const Limit& limit) const {
  const WallTime time = platform().true_wall();
  // A controller whose clock is in a later day or hour can only take that one's limit.
  for (const Daemon& controller : site_.controllers) {
    const WallTime its_time = time + controller.machine.clock_error;
    if (premise_.start_of(limit.span, its_time) > time) return false;
  }
  return truth_.spent(limit, time) >= limit.amount;
}

bool Watchman::is_due(Hold& hold, Duration patience, Instant excused_until) {
  if (!hold.since) return false;
  hold.is_due |= now() > std::max(*hold.since + patience, excused_until) + stop_latency;
  return hold.is_due;
}

}  // namespace crosstalk::sim
