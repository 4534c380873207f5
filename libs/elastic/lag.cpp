#include "elastic/lag.hpp"

#include <algorithm>
#include <cmath>

namespace crosstalk::elastic {
namespace {

constexpr Duration peak_life = 1min;
constexpr Duration report_delay_max = 2min;  // A dead bidder's last rate stands for 40 s.
constexpr Duration unseen_spacing = 5s;
constexpr std::size_t unseen_max = 100'000;

Money scaled(Money amount, Duration part, Duration whole) {
  const double share = std::chrono::duration<double>{part} / whole;
  return Money::from_nanos(std::llround(static_cast<double>(amount.nanos()) * share));
}

}  // namespace

Reading LagCorrection::apply(const Observation& seen, WallTime time) {
  Reading result = seen.reading;
  const budget::Periods periods = budget::Periods::at(time, zone_);
  if (periods.day > result.periods.day) result.day.clear();
  if (periods.hour > result.periods.hour) result.hour.clear();
  if (periods.hour > result.periods.hour) result.periods = periods;

  std::erase_if(peaks_, [time](const auto& entry) { return entry.second.at + peak_life < time; });
  const Duration lag = std::clamp(time - seen.last_log, 1ms, lag_max_);
  for (const auto& [campaign, creatives] : seen.in_rate_window) {
    for (const auto& [creative, amount] : creatives) {
      const Money total = result.total[campaign][creative] + scaled(amount, lag, rate_window);
      Peak& peak = peaks_[{campaign, creative}];
      if (total >= peak.total) peak = {total, time};
    }
  }

  for (const auto& [key, peak] : peaks_) {
    const auto& [campaign, creative] = key;
    const Money unseen = std::max(peak.total - result.total[campaign][creative], Money{});
    // The lag follows the last win that was logged, and part of it can be in an earlier period.
    const auto since = [&](WallTime start) {
      return scaled(unseen, std::clamp(seen.last_log + lag - start, 0ms, lag), lag);
    };
    result.total[campaign][creative] += unseen;
    result.day[campaign][creative] += since(result.periods.day);
    result.hour[campaign][creative] += since(result.periods.hour);
  }
  return result;
}

void StallWatch::note_win(WallTime now) {
  const WallTime earliest = now - report_delay_max;
  const WallTime known = unseen_.empty() ? last_log_ : unseen_.back() + unseen_spacing;
  if (earliest > known && unseen_.size() < unseen_max) unseen_.push_back(earliest);
}

void StallWatch::note_last_log(WallTime last_log) {
  last_log_ = last_log;
  while (!unseen_.empty() && unseen_.front() <= last_log) unseen_.pop_front();
}

bool StallWatch::is_stalled(WallTime now) const {
  return !unseen_.empty() && now > unseen_.front() + lag_max_;
}

}  // namespace crosstalk::elastic
