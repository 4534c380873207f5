#include "budget/pacer.hpp"

#include <numeric>

namespace crosstalk::budget {
namespace {

constexpr Duration slot_length_max = 15min;
constexpr std::int64_t slots_min = 4;
constexpr std::int64_t frames_per_slot_max = 30;
constexpr Duration frame_length_min = 2s;
constexpr Duration week = 168h;

constexpr double shape_wins_min = 20;
constexpr Duration shape_time_min = 10min;
constexpr double shape_share_min = 0.05;  // Every hour gets something, or it could never be seen.

constexpr Shape flat = [] {
  Shape shape{};
  shape.fill(1);
  return shape;
}();

double weight_between(WallTime from, WallTime to, const Schedule& schedule, const Shape& shape) {
  const auto sum = [&](WallTime start, WallTime end) {
    double weight = 0;
    while (start < end) {
      const WallTime next =
          std::min<WallTime>(end, std::chrono::floor<std::chrono::hours>(start) + 1h);
      if (schedule.includes_hour_of(start)) {
        weight += shape.at((start.time_since_epoch() % 24h) / 1h) * seconds(next - start);
      }
      start = next;
    }
    return weight;
  };
  const std::int64_t weeks = (to - from) / week;
  return sum(from + weeks * week, to) +
         (weeks > 0 ? static_cast<double>(weeks) * sum(from, from + week) : 0);
}

// Spreads campaigns' bursts over a frame. The same in every process, so that standbys agree.
Duration stagger(const std::string& campaign, Duration frame) {
  const auto mix = [](std::uint32_t hash, char letter) {
    return (hash + static_cast<unsigned char>(letter)) * 2'654'435'761U;
  };
  const std::uint32_t hash = std::accumulate(campaign.begin(), campaign.end(), 0U, mix);
  return frame * (hash >> 16) / (1 << 16);
}

}  // namespace

std::optional<Window> paced_window(const CampaignTerms& terms, const Periods& periods,
                                   WallTime now) {
  const Schedule& dates = terms.schedule;
  if (terms.pacing == Pacing::fast || now < dates.start || now >= dates.end) return std::nullopt;
  const auto within_dates = [&](Money Spend::* span, Money limit, WallTime start, WallTime end) {
    return Window{span, limit, std::max(start, dates.start), std::min(end, dates.end)};
  };
  const auto& [total, daily, hourly] = terms.limits;
  if (daily) return within_dates(&Spend::daily, *daily, periods.day, periods.day_end);
  if (total && dates.start != WallTime::min() && dates.end != WallTime::max())
    return within_dates(&Spend::total, *total, {}, dates.end);
  if (hourly) return within_dates(&Spend::hourly, *hourly, periods.hour, periods.hour_end);
  return std::nullopt;
}

Shape shape_of_traffic(const Forecasts::Campaign* campaign) {
  if (campaign == nullptr) return flat;
  std::array<std::optional<double>, 24> seen;
  double sum = 0;
  for (std::size_t hour = 0; hour < seen.size(); ++hour) {
    for (const auto& [id, forecaster] : campaign->creatives) {
      const Activity& activity = forecaster.knowledge().by_hour[hour];
      if (activity.live <= 0) continue;
      if (activity.wins < shape_wins_min && activity.live < seconds(shape_time_min)) continue;
      seen[hour] = seen[hour].value_or(0) + activity.spend / activity.live;
    }
    sum += seen[hour].value_or(0);
  }
  if (sum <= 0) return flat;
  const double mean =
      sum / static_cast<double>(24 - std::ranges::count(seen, std::optional<double>{}));
  const auto at = [&](std::size_t hour) { return seen[hour % 24].value_or(mean) / mean; };
  Shape shape{};
  for (std::size_t hour = 0; hour < shape.size(); ++hour) {
    // With its neighbours, since one day's bursts do not come again.
    shape[hour] = std::max((at(hour + 23) + at(hour) + at(hour + 1)) / 3, shape_share_min);
  }
  return shape;
}

void Pacer::step(const Facts& facts, Now now) {
  // The plan's own clock, which lags by this campaign's stagger.
  const auto plan_time = [&] {
    const Duration lag = slot_ ? stagger(facts.terms.id, slot_->frame) : 0ms;
    return std::max(now.wall - lag, facts.window.start);
  };
  if (!slot_ || slot_->window != facts.window || now.wall < slot_->start) {
    begin_slot(facts, now.wall);
  } else if (plan_time() >= slot_->end) {
    begin_slot(facts, plan_time());
  }
  const Slot& slot = slot_.value();
  const WallTime time = std::max(plan_time(), slot.start);
  const WallTime frame_end = slot.end - (slot.end - time - 1ms) / slot.frame * slot.frame;
  planned_ = slot.spent_before +
             slot.allowance * seconds(frame_end - slot.start) / seconds(slot.end - slot.start);

  const double owed = planned_ - facts.committed;
  const double shortest = facts.burn * seconds(facts.timing.on_min);
  const SteadyTime next_frame =
      now.steady + (frame_end + stagger(facts.terms.id, slot.frame) - now.wall);
  if (is_open_ && owed <= facts.burn / 1000 && now.steady >= opened_at_ + facts.timing.on_min) {
    is_open_ = false;
    rests_until_ = frame_end;
    rested_at_ = now.steady + facts.timing.off_min;
  } else if (!is_open_ && owed > shortest / 2 && frame_end != rests_until_ &&
             now.steady >= rested_at_) {
    is_open_ = true;
    opened_at_ = now.steady;
  }

  due_at_ = !is_open_ && rested_at_ > now.steady ? rested_at_ : next_frame;
  if (is_open_ && owed <= facts.burn * seconds(slot.frame)) {
    const Duration rest{owed > 0 ? std::llround(owed / facts.burn * 1000) : 0};
    due_at_ = std::min(due_at_, std::max(now.steady + rest, opened_at_ + facts.timing.on_min));
  }
  due_at_ = std::max(due_at_, now.steady + 1ms);
}

void Pacer::begin_slot(const Facts& facts, WallTime time) {
  const Window& window = facts.window;
  const Duration length = std::clamp((window.end - window.start) / slots_min, 1ms, slot_length_max);
  const WallTime end = std::min(window.end, time + length - (time - window.start) % length);
  const std::int64_t frames = std::clamp<std::int64_t>(
      length / std::max({frame_length_min, facts.frame_min, facts.timing.off_min}), 1,
      frames_per_slot_max);

  const Shape shape =
      facts.terms.pacing == Pacing::traffic ? shape_of_traffic(facts.traffic) : flat;
  const double to_come = weight_between(time, window.end, facts.terms.schedule, shape);
  const double share =
      to_come > 0 ? weight_between(time, end, facts.terms.schedule, shape) / to_come : 0;
  slot_ = {window,
           time,
           end,
           length / frames,
           facts.committed,
           share * std::max(0.0, nanos(window.limit) - facts.committed)};
}

}  // namespace crosstalk::budget
