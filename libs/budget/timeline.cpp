#include "budget/timeline.hpp"

#include <cmath>
#include <ranges>

namespace crosstalk::budget {
namespace {

constexpr Duration stretch_length_min = 100ms;
constexpr int age_per_length = 4;
constexpr double settled_wins_remembered = 500;

constexpr Duration recent_window_min = 2s;
constexpr double recent_wins_min = 30;
constexpr double recent_deviations = 2.5;

// The first seconds of the slowest notices would multiply a rate a hundredfold.
constexpr double noticed_share_of_time_min = 0.1;

WallTime middle_of(const Timeline::Stretch& stretch) {
  return stretch.start + (stretch.end - stretch.start) / 2;
}

}  // namespace

void Timeline::add(WallTime start, WallTime end, const Activity& activity) {
  auto next = stretches.end();
  while (next != stretches.begin() && next[-1].start > start) --next;
  if (next == stretches.begin() ||
      end > std::max(next[-1].end, next[-1].start + stretch_length_min)) {
    stretches.insert(next, {start, end, activity});
  } else {
    next[-1].end = std::max(next[-1].end, end);
    next[-1].activity += activity;
  }
}

void Timeline::compact(WallTime now, WallTime fresh_since) {
  std::erase_if(stretches, [&](const Stretch& stretch) {
    return stretch.start < fresh_since && now - stretch.end > flight::horizon;
  });
  if (stretches.empty()) return;
  auto kept = stretches.begin();
  for (const Stretch& next : stretches | std::views::drop(1)) {
    const WallTime end = std::max(kept->end, next.end);
    const bool are_old =
        now - end > flight::horizon || (end - kept->start) * age_per_length <= now - end;
    if (are_old && (kept->start < fresh_since) == (next.start < fresh_since)) {
      kept->end = end;
      kept->activity += next.activity;
    } else {
      *++kept = next;
    }
  }
  stretches.erase(kept + 1, stretches.end());

  // What is past the horizon stays as one stretch, of a bounded weight.
  Activity& oldest = stretches.front().activity;
  if (now - stretches.front().end > flight::horizon && oldest.wins > settled_wins_remembered) {
    const double share = settled_wins_remembered / oldest.wins;
    for (double* part : {&oldest.bids, &oldest.live, &oldest.wins, &oldest.spend}) *part *= share;
  }
}

double Timeline::noticed(Cause cause, const Delays& delays, WallTime time, Duration age_max) const {
  double sum = 0;
  for (const Stretch& stretch : stretches) {
    sum +=
        stretch.activity.*cause * delays.noticed_by(std::min(time - middle_of(stretch), age_max));
  }
  return sum;
}

double Timeline::in_flight(Cause cause, const Delays& delays, WallTime time) const {
  double sum = 0;
  for (const Stretch& stretch : stretches) {
    sum += stretch.activity.*cause * (1 - delays.noticed_by(time - middle_of(stretch)));
  }
  return sum;
}

Yield Timeline::yield(Cause cause, const Delays& delays, WallTime since, WallTime until) const {
  const double noticed_by_now = noticed(cause, delays, until);
  Stretch window{until, until};
  const auto behind_window = [&] {
    const double least =
        cause == &Activity::live ? noticed_share_of_time_min * window.activity.live : 0;
    return std::max({noticed_by_now - noticed(cause, delays, window.start), least, 1e-9});
  };

  double recent = 0;
  double wins_wanted = recent_wins_min;
  for (const Stretch& stretch : stretches | std::views::reverse) {
    if (stretch.start < since) break;
    window.start = stretch.start;
    const Activity& sum = window.activity += stretch.activity;
    if (sum.wins < wins_wanted || until - window.start < recent_window_min) continue;
    const double surely = 1 - recent_deviations / std::sqrt(sum.wins);
    recent = std::max(recent, surely * sum.spend / behind_window());
    wins_wanted = 8 * sum.wins;
  }
  const Activity& all = window.activity;
  const double wins = std::max(all.wins, 0.0);
  const double price = wins >= 1 ? all.spend / wins : 0;
  // With one win more, so that a lack of them is no proof that bids are free.
  const double usual_wins = (wins + 1) / behind_window();
  return {std::max(recent, usual_wins * price), usual_wins, price, wins};
}

Timeline::Stretch Timeline::since(WallTime time) const {
  Stretch sum{WallTime::max(), time};
  for (const Stretch& stretch : stretches) {
    if (stretch.start < time) continue;
    sum.start = std::min(sum.start, stretch.start);
    sum.end = std::max(sum.end, stretch.end);
    sum.activity += stretch.activity;
  }
  return sum;
}

}  // namespace crosstalk::budget
