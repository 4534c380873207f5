#include "console/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace crosstalk::console {
namespace {

constexpr double nanos_per_unit = 1e9;

double units(Money money) { return static_cast<double>(money.nanos()) / nanos_per_unit; }
float rounded(Money money) { return static_cast<float>(units(money)); }
std::uint32_t second_of(WallTime time) { return static_cast<std::uint32_t>(epoch_ms(time) / 1000); }

}  // namespace

void History::add(WallTime time, const budget::Outlay& outlay, std::size_t size_max) {
  const auto& [spend, rate, forecast] = outlay;
  const std::uint32_t second = second_of(time);
  // More than one goes only if the clock was set back.
  while (!points_.empty() && points_.back().second >= second) points_.pop_back();
  if (size() >= 2 && points_.back().second - points_[size() - 2].second < step / 1s) {
    points_.pop_back();
  }
  // A few at a time, since many histories can be given less room at once.
  for (int thinned = 0; thinned < 4 && size() >= size_max; ++thinned) thin();
  if (points_.capacity() > 2 * std::max(size(), size_max)) points_.shrink_to_fit();
  points_.push_back({units(spend.total), second, rounded(spend.daily), rounded(spend.hourly),
                     rounded(forecast.in_flight),
                     forecast.planned ? rounded(*forecast.planned) : -1});
}

// Drops the point whose neighbours are closest together for its age.
void History::thin() {
  const auto loss = [this](std::size_t at) {
    return static_cast<double>(points_[at + 1].second - points_[at - 1].second) /
           (points_.back().second - points_[at].second);
  };
  std::size_t least = 1;
  for (std::size_t at = 2; at + 1 < size(); ++at) {
    if (loss(at) < loss(least)) least = at;
  }
  points_.erase(points_.begin() + static_cast<std::ptrdiff_t>(least));
}

Money History::per_minute(WallTime now) const {
  if (points_.empty()) return {};
  const std::uint32_t from = std::max(second_of(now - rate_window), points_.front().second);
  const auto after = std::ranges::upper_bound(points_, from, {}, &Point::second);
  if (after == points_.end() || second_of(now) <= from) return {};
  const Point& before = *std::prev(after);
  const double share = static_cast<double>(from - before.second) / (after->second - before.second);
  const double spent = points_.back().total - std::lerp(before.total, after->total, share);
  constexpr double rate_max = 9e9;
  const double rate = std::clamp(spent * 60 / (second_of(now) - from), 0.0, rate_max);
  return Money::from_nanos(std::llround(rate * nanos_per_unit));
}

std::string History::json() const {
  std::string text = "[";
  for (const Point& point : points_) {
    text += fmt::format("{}[{},{},{},{},{},{}]", text.size() > 1 ? "," : "", point.second,
                        point.total, point.daily, point.hourly, point.in_flight,
                        point.planned < 0 ? "null" : fmt::to_string(point.planned));
  }
  return text + ']';
}

}  // namespace crosstalk::console
