#include "budget/valve.hpp"

namespace crosstalk::budget {
namespace {

// A step must be long, or a good part of the longest that could ever fit, so that there are few.
constexpr Duration long_step = 30s;
constexpr double step_share_min = 0.5;
// News comes at least once a second, so a later end needs no timer.
constexpr Duration foresight = 5s;

bool is_worth_opening(double left, const Outlook& outlook, double lasts, Duration shortest) {
  if (lasts < seconds(shortest) || left - outlook.in_flight < outlook.price) return false;
  Outlook drained = outlook;
  drained.in_flight = drained.variance = 0;
  return lasts >= step_share_min * drained.seconds_until(left - outlook.in_flight) ||
         (lasts >= seconds(long_step) && lasts * outlook.burn >= 10 * outlook.price);
}

}  // namespace

void keep_earlier(std::optional<SteadyTime>& earliest, std::optional<SteadyTime> other) {
  if (other && (!earliest || *other < *earliest)) earliest = other;
}

void Valve::step(double left, const Outlook& outlook, Duration latency, Timing timing,
                 SteadyTime now) {
  // Bidders are as slow to start as to stop, so a short burst costs only its own length. They are
  // sent one command at a time, though, which makes a shorter one than their latency unlikely.
  const Duration open_for = is_open_ ? now - changed_at_.value_or(SteadyTime{}) : 0ms;
  const double lasts =
      outlook.seconds_until(left) - seconds(std::clamp(open_for - latency, 0ms, latency));
  timing.on_min = std::max(timing.on_min, latency / 2);
  const bool has_rested = !changed_at_ || now >= *changed_at_ + timing.off_min || outlook.burn <= 0;
  const bool may_open = !is_open_ && is_worth_opening(left, outlook, lasts, timing.on_min);
  // Only a limit that is reached outright cuts the shortest burst short.
  const bool is_young = changed_at_ && now < *changed_at_ + timing.on_min && left > 0;
  if (is_open_ ? lasts < 0.001 && !is_young : may_open && has_rested) {
    is_open_ = !is_open_;
    changed_at_ = now;
  }

  shuts_at_ = due_at_ = std::nullopt;
  if (is_open_ && lasts < seconds(foresight)) {
    const Duration rest{std::llround(std::max(lasts, 0.0) * 1000)};
    shuts_at_ = std::max(now + rest, changed_at_.value_or(now) + timing.on_min);
    due_at_ = rest > latency + 10ms ? now + rest / 2 : std::max(*shuts_at_, now + 1ms);
  } else if (!is_open_ && may_open) {
    due_at_ = changed_at_.value_or(now) + timing.off_min;
  }
}

}  // namespace crosstalk::budget
