#include "budget/forecaster.hpp"

#include <limits>
#include <utility>

namespace crosstalk::budget {
namespace {

// Until enough wins or time show otherwise, every bid is taken to win at its full price.
constexpr Duration probe_time_max = 64s;
// Without bids, a few wins or one lump of them are no rate.
constexpr double rate_wins_min = 20;
constexpr int rate_seconds_min = 3;
constexpr Duration watched_age_min = 2s;  // With less known, no lack of wins is alarming.

constexpr Duration bid_lag = 250ms;  // From a bid to Kafka.
constexpr Duration bids_stale_after = 10s;
constexpr Duration blind_time_max = 20min;
constexpr Duration wins_confirmed_within = 600ms;
constexpr int halvings_max = 10;
// Of the wins seen. Fewer cannot mislead the yield, and may only seem due for lack of finer
// buckets.
constexpr double overdue_share_min = 0.05;

constexpr Duration prompt_stop = 100ms;
constexpr Duration stop_latency_min = 40ms;
constexpr Duration stop_latency_max = 3s;  // Later bids are another matter than latency.
constexpr Duration stop_latency_half_life = 2min;

// The mean square of a price over its mean is at most the bid, and about 1.7 means in real traffic.
constexpr double price_spread_max = 2;

}  // namespace

Forecaster::Forecaster(Knowledge knowledge, WallTime now)
    : known_{std::move(knowledge)},
      made_at_{now},
      spell_{now},
      live_noted_to_{now},
      last_win_at_{now},
      has_been_away_{!known_.timeline.stretches.empty()} {
  if (!has_been_away_) known_.learnt_to = known_.priced_at = now;
  fit();
}

void Forecaster::set_price(Money highest, WallTime now) {
  const Money old = std::exchange(known_.highest_price, highest);
  if (old == highest || old == Money{} || highest == Money{}) return;
  for (auto& stretch : known_.timeline.stretches)
    stretch.activity.bids *= nanos(old) / nanos(highest);
  // While notices are being lost, nothing could be learnt of the new price.
  if (!known_.loss.is_alarmed) known_.priced_at = now;
  fit();
}

void Forecaster::set_live(bool is_live, WallTime now) {
  if (is_live == !spell_.end) return;
  note_live_time(now);
  if (is_live) {
    spell_ = {now, std::nullopt, spell_.end.value_or(now), live_until(now)};
  } else {
    spell_.end = std::max(now, spell_.start);
  }
}

void Forecaster::add_bids(double count, WallTime time) {
  known_.timeline.add(time, time, {.bids = count});
  // A backlog from before the start says nothing about the present rate.
  if (time + stop_latency_max >= spell_.start || spell_.live_before > 0) {
    const double live = std::max(live_until(time), live_until_last_bid_);
    const double lived = live - std::exchange(live_until_last_bid_, live);
    if (!spell_.end || time < *spell_.end + prompt_stop) {
      known_.rate.fast.add(count, lived);
      known_.rate.slow.add(count, lived);
    } else if (spell_.live_before > 0) {
      // A slow stop's bids are no burst. They make up for as slow a start, if we saw that.
      known_.rate.slow.add(count, lived);
    }
  }
  if (spell_.end) {
    const Duration latency = time - *spell_.end;
    if (latency > stop_latency(time, false) && latency <= stop_latency_max) {
      known_.stop_latency = latency;
      known_.stop_latency_at = time;
    }
  }
  if (known_.first_bid_at == WallTime{}) {
    // Earlier wins had no bids.
    known_.first_bid_at = known_.priced_at = std::max({time, made_at_, known_.priced_at});
  }
  known_.last_bid_at = std::max(known_.last_bid_at, time);
  known_.active_at = std::max(known_.active_at, time);
  known_.halvings = 0;
  no_bids_ = {};
}

void Forecaster::add(const flight::Passage& passage, WallTime now) {
  if (passage.bucket >= flight::bucket_count || wins_are_stalled()) return;
  // Notices that were lost or held up say nothing about the usual delays.
  if (now - flight::end_of(passage.bucket) > known_.alarmed_at) known_.delays.add(passage);
}

void Forecaster::add_wins(double count, Money spend, WallTime now) {
  const Activity wins{.wins = count, .spend = nanos(spend)};
  known_.timeline.add(now, now, wins);
  since_learning_ += wins;
  this_hour(now) += wins;
  known_.active_at = last_win_at_ = now;
  wins_overdue_ = 0;
  no_wins_ = {};
}

bool Forecaster::learn(const View& view) {
  const Duration quiet = view.now - known_.active_at;
  const Duration since_last = std::chrono::abs(view.wins_complete_to - known_.learnt_to);
  if (known_.learnt_to > known_.active_at + flight::horizon) {
    live_noted_to_ = view.now;
    return false;
  }
  if (since_last < std::min<Duration>(quiet / 8, 30s)) return false;

  // A backlog that is counted at the start would pass for the yield of the few bids since then.
  if (known_.learnt_to == made_at_ &&
      since_learning_.wins > known_.timeline.since(made_at_).activity.bids + rate_wins_min) {
    known_.priced_at = view.now + 1ms;
  }
  note_live_time(view.now);
  if (since_learning_.wins > 0 && known_.seconds_with_wins < rate_seconds_min) {
    ++known_.seconds_with_wins;
  }
  note_blindness(view);
  note_silence(view);
  if (sees_bids(view)) watch_for_loss(view);
  if (known_.first_bid_at == WallTime{} && !wins_are_stalled()) learn_from_pause(view);
  known_.learnt_to = view.wins_complete_to;
  since_learning_ = {};
  has_been_away_ = false;
  known_.timeline.compact(view.now, known_.priced_at);
  if (wins_are_stalled()) return true;
  const Yield per_bid = per_bid_;
  fit();
  if (!sees_bids(view)) per_bid_ = per_bid;  // These wins' bids are still to be reported.
  return true;
}

Outlook Forecaster::outlook(View view, bool has_deals) const {
  // All that was in flight when the wins stalled still is.
  if (wins_are_stalled()) view.wins_complete_to = std::min(view.wins_complete_to, last_win_at_);
  const Duration latency = stop_latency(view.now, has_deals);
  Outlook outlook = known_.first_bid_at != WallTime{} ? outlook_by_bids(view, latency) : Outlook{};
  if (!sees_bids(view) || bids_have_dried_up(view)) {
    Outlook by_time = outlook_by_time(view, latency);
    by_time.unheard = outlook.unheard;
    if (by_time.in_flight > outlook.in_flight) outlook = by_time;
  }
  outlook.missing = known_.loss.missing_in(view.periods);
  (has_deals ? outlook.deals_stop_latency : outlook.stop_latency) = latency;
  return outlook;
}

Money Forecaster::release(WallTime now) {
  const Money missing = std::exchange(known_.loss, {}).missing.total;
  if (missing > Money{}) {
    known_.priced_at = now;
    no_wins_.believe();
  }
  return missing;
}

void Forecaster::shift(Duration step) {
  for (Timeline::Stretch& stretch : known_.timeline.stretches) {
    stretch.start += step;
    stretch.end += step;
  }
  for (WallTime* time :
       {&known_.priced_at, &known_.first_bid_at, &known_.last_bid_at, &known_.active_at,
        &known_.alarmed_at, &known_.learnt_to, &known_.stop_latency_at, &made_at_, &spell_.start,
        &spell_.end_of_last, &live_noted_to_, &last_win_at_}) {
    if (*time != WallTime{}) *time += step;
  }
  if (spell_.end) *spell_.end += step;
  no_wins_.shift(step);
  no_bids_.shift(step);
}

double Forecaster::live_until(WallTime time) const {
  if (time < spell_.end_of_last) return 0;
  const WallTime end = std::min(time, spell_.end.value_or(time));
  return spell_.live_before + seconds(std::max(end - spell_.start, 0ms));
}

void Forecaster::note_live_time(WallTime now) {
  const WallTime from = std::exchange(live_noted_to_, now);
  if (spell_.end || now <= from) return;
  const WallTime middle = from + (now - from) / 2;
  known_.timeline.add(middle, middle, {.live = seconds(now - from)});
  Activity& hour = this_hour(now);
  hour.live += seconds(now - from);
  if (hour.live > seconds(4h) || hour.wins > 1e6) {  // Older days fade.
    hour = {0, hour.live / 2, hour.wins / 2, hour.spend / 2};
  }
}

Activity& Forecaster::this_hour(WallTime now) {
  return known_.by_hour.at((now.time_since_epoch() % 24h) / 1h);
}

bool Forecaster::sees_bids(const View& view) const {
  return known_.first_bid_at != WallTime{} && view.bids_complete_to &&
         view.now - *view.bids_complete_to < bids_stale_after;
}

// Then there is no traffic, or the bidders have stopped writing their bids.
bool Forecaster::bids_have_dried_up(const View& view) const {
  const double quiet = live_until(view.now) - live_until_last_bid_;
  return quiet > seconds(bids_stale_after) && quiet * known_.rate.slow.rate() > 20;
}

// The bids of a long blind time are never reported, and its wins would pass for a high yield.
void Forecaster::note_blindness(const View& view) {
  if (!sees_bids(view) || bids_have_dried_up(view)) {
    wins_while_blind_ += since_learning_.wins;
    if (!blind_since_) blind_since_ = view.now;
    return;
  }
  if (view.now - blind_since_.value_or(view.now) > blind_time_max &&
      wins_while_blind_ > rate_wins_min) {
    known_.priced_at = view.now;
  }
  blind_since_.reset();
  wins_while_blind_ = 0;
}

void Forecaster::note_silence(const View& view) {
  no_bids_.note(unheard_time(view) * known_.rate.slow.rate(), view.now);

  const bool by_bids = known_.first_bid_at != WallTime{};
  const Yield& yield = by_bids ? per_bid_ : per_second_;
  if (yield.wins_seen < Silence::due_min || since_learning_.wins > 0) return;
  const auto noticed = [&](WallTime time) {
    return by_bids ? known_.timeline.noticed(&Activity::bids, delays_, time, known_age_)
                   : known_.timeline.noticed(&Activity::live, delays_, time);
  };
  if (by_bids || !spell_.end) {  // Without bids, a silent pause is what shows the delays.
    // Delays are known only to a bucket, which is up to as long as the delay itself. So the last
    // bids' notices may all have come, although some seem due for that much longer.
    const Duration doubt =
        by_bids ? std::max(flight::end_of(0), last_win_at_ - known_.last_bid_at) : 0ms;
    const double due =
        yield.usual_wins * (noticed(view.wins_complete_to) - noticed(last_win_at_ + doubt));
    if (due > overdue_share_min * yield.wins_seen) wins_overdue_ = std::max(wins_overdue_, due);
  }
  no_wins_.note(wins_overdue_, view.now);
}

// For how long it has been allowed to bid since the bidders last wrote anything to Kafka.
double Forecaster::unheard_time(const View& view) const {
  if (!sees_bids(view)) return 0;
  const double heard = std::max(live_until(view.last_heard_at), live_until_last_bid_);
  return std::max(0.0, live_until(view.bids_complete_to.value_or(view.now) - bid_lag) - heard);
}

Duration Forecaster::stop_latency(WallTime now, bool has_deals) const {
  const double age = std::max(0.0, seconds(now - known_.stop_latency_at));
  const double faded =
      seconds(known_.stop_latency) * std::exp2(-age / seconds(stop_latency_half_life));
  return std::max(Duration{std::llround(faded * 1000)},
                  has_deals ? deals_stop_latency_min : stop_latency_min);
}

void Forecaster::fit() {
  known_age_ = known_.delays.known_age();
  delays_ = known_.halvings > 0 ? Delays::hastened(known_.halvings) : Delays{known_.delays};
  // Notices keep coming after the feed was last confirmed, and are on the timeline.
  const WallTime until =
      std::clamp(known_.active_at, known_.learnt_to, known_.learnt_to + wins_confirmed_within);
  per_bid_ = known_.timeline.yield(&Activity::bids, delays_, known_.priced_at, until);
  per_second_ = known_.timeline.yield(&Activity::live, delays_, known_.priced_at, until);
}

// Without bids to join, the notices that come in the second half of a pause show the delays.
void Forecaster::learn_from_pause(const View& view) {
  const WallTime until = view.wins_complete_to;
  if (!spell_.end || until - *spell_.end < 2s) return;
  const Timeline& timeline = known_.timeline;
  const WallTime halfway = *spell_.end + (until - *spell_.end) / 2;
  // With the stretch that holds that moment, so that the count errs on the side of slowness.
  const double seen = timeline.since(halfway - (view.now - halfway) / 4).activity.wins;
  // Only against the wins just before, or a fall in traffic would pass for quick notices.
  const Timeline::Stretch lately = timeline.since(*spell_.end - (until - *spell_.end));
  const auto expected = [&](int halvings) {
    const Delays delays = Delays::hastened(halvings);
    const double by_now = timeline.noticed(&Activity::live, delays, until);
    const double by_halfway = timeline.noticed(&Activity::live, delays, halfway);
    const double earlier =
        timeline.noticed(&Activity::live, delays, std::min(lately.start, halfway));
    return lately.activity.wins * (by_now - by_halfway) / std::max(by_now - earlier, 1e-9);
  };
  // It is asked every second, so chance must almost never pass for evidence.
  const double too_many = 2 * seen + 8;
  int& halvings = known_.halvings;
  while (halvings < halvings_max && std::min(expected(halvings), expected(halvings + 1)) > too_many)
    ++halvings;
  while (halvings > 0 && expected(halvings) < seen - 2 * std::sqrt(seen)) --halvings;
}

void Forecaster::watch_for_loss(const View& view) {
  if (per_bid_.price <= 0 || known_age_ < watched_age_min) return;
  Timeline& timeline = known_.timeline;
  const auto noticed = [&](WallTime time) {
    return timeline.noticed(&Activity::bids, delays_, time, known_age_);
  };
  // More than one means that bids went unseen, and presumed wins would raise it without end.
  const double wins_per_bid = std::min(per_bid_.usual_wins, 1.0);
  const auto wins_due_since = [&](WallTime time) {
    return wins_per_bid * std::max(0.0, noticed(view.wins_complete_to) - noticed(time));
  };
  const double expected = wins_due_since(known_.learnt_to);
  double presumed = std::max(0.0, expected - since_learning_.wins);
  if (!has_been_away_) {
    const std::optional<WallTime> dry_since =
        known_.loss.is_alarmed
            ? std::nullopt
            : find_drought(timeline, delays_,
                           {known_age_, known_.priced_at,
                            std::max(made_at_, known_.alarmed_at + 1s), view.wins_complete_to});
    if (dry_since) {
      presumed = wins_due_since(*dry_since) - timeline.since(*dry_since).activity.wins;
      known_.loss.raise_alarm(presumed, per_bid_.price, view.periods);
    } else {
      presumed = known_.loss.compare(expected, since_learning_.wins, per_bid_.price, view.periods);
    }
    if (known_.loss.is_alarmed || presumed != 0) known_.alarmed_at = view.now;
  }
  // As if they had come, so that the yield stays as it was learnt.
  if (presumed != 0)
    timeline.add(view.now, view.now, {.wins = presumed, .spend = presumed * per_bid_.price});
}

Outlook Forecaster::outlook_by_bids(const View& view, Duration latency) const {
  const WallTime seen_to =
      std::max(known_.last_bid_at, view.bids_complete_to.value_or(WallTime{}) - bid_lag);
  const double live_seen = std::max(live_until(seen_to), live_until_last_bid_);
  BidRate rate = known_.rate;
  rate.fast.add(0, live_seen - live_until_last_bid_);
  rate.slow.add(0, live_seen - live_until_last_bid_);
  // A burst is likely to be over after a long pause.
  if (spell_.end) rate.fast.bids *= std::exp(-seconds(std::max(view.now - *spell_.end, 0ms)) / 60);
  double unseen = live_until(view.now) - live_seen;
  if (spell_.end) unseen += seconds(std::clamp(*spell_.end + latency - seen_to, 0ms, latency));

  Yield yield = per_bid_;
  const double highest = nanos(known_.highest_price);
  if (yield.price <= 0) yield = {yield.usual_wins * highest, yield.usual_wins, highest};
  const bool is_probing =
      known_age_ == 0ms && view.wins_complete_to - known_.first_bid_at < probe_time_max;
  // An exchange can bill more than the bid, or a bidder can hold an old price.
  const double most = std::max(highest, yield.price);
  yield.spend = is_probing ? most : std::min(yield.spend, most);
  if (is_probing) yield.wins_seen = std::numeric_limits<double>::infinity();

  const double seen = known_.timeline.in_flight(&Activity::bids, delays_, view.wins_complete_to);
  // Bids that stay unseen for long must age like any others.
  const double bids = sees_bids(view) ? seen + std::max(unseen, 0.0) * rate.peak()
                                      : std::max(seen, live_in_flight(view, latency) * rate.peak());
  Outlook outlook = priced(yield, bids, rate.peak(), rate.slow.rate());
  const double unheard = unheard_time(view);
  if (no_bids_.is_stall(unheard * known_.rate.slow.rate())) {
    outlook.unheard = yield.spend * unheard * known_.rate.peak();
  }
  return outlook;
}

Outlook Forecaster::outlook_by_time(const View& view, Duration latency) const {
  if (per_second_.wins_seen < rate_wins_min || known_.seconds_with_wins < rate_seconds_min)
    return {};
  Outlook outlook = priced(per_second_, live_in_flight(view, latency), 1, 1);
  outlook.variance += outlook.in_flight * outlook.in_flight;  // A burst can be wholly unseen.
  return outlook;
}

double Forecaster::live_in_flight(const View& view, Duration latency) const {
  const Duration unnoted =
      spell_.end ? std::clamp(*spell_.end + latency - view.wins_complete_to, 0ms, latency)
                 : std::max(view.now - live_noted_to_, 0ms);
  return known_.timeline.in_flight(&Activity::live, delays_, view.wins_complete_to) +
         seconds(unnoted);
}

Outlook Forecaster::priced(const Yield& yield, double in_flight, double rate, double usual_rate) {
  const double spend = yield.spend * in_flight;
  const double spread = price_spread_max * yield.price;
  return {.in_flight = spend,
          .variance = spend * spread + spend * spend / (yield.wins_seen + 1),
          .burn = yield.spend * rate,
          .usual_burn = yield.spend * usual_rate,
          .variance_burn = yield.spend * rate * spread,
          .price = yield.price};
}

}  // namespace crosstalk::budget
