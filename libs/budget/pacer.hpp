#pragma once

#include <array>
#include <optional>

#include "budget/forecasts.hpp"
#include "budget/valve.hpp"

namespace crosstalk::budget {

// The limit that pacing spreads, and the time over which.
struct Window {
  Money Spend::* span;
  Money limit;
  WallTime start;
  WallTime end;

  bool operator==(const Window&) const = default;
};

// The day's limit, or else the total over the campaign's dates, or else the hour's. Nothing if the
// campaign is not paced now.
std::optional<Window> paced_window(const CampaignTerms& terms, const Periods& periods,
                                   WallTime now);

// The relative traffic at each hour of the day, in UTC.
using Shape = std::array<double, 24>;
// Flat where nothing has been seen.
Shape shape_of_traffic(const Forecasts::Campaign* campaign);

// Keeps spend on a plan. Each slot of 15 minutes gets its share of what is left, so a lull is made
// up for gently. A slot has up to 30 frames, and bidding starts at most once in each.
class Pacer {
 public:
  struct Facts {
    const CampaignTerms& terms;
    const Forecasts::Campaign* traffic;
    Window window;
    double committed;  // Billed, missing and in flight.
    double burn;
    Duration frame_min;  // Longer frames mean fewer commands.
    Timing timing;
  };

  void step(const Facts& facts, Now now);

  bool is_open() const { return is_open_; }
  SteadyTime due_at() const { return due_at_; }
  // By the end of this frame.
  Money planned() const { return money_of(planned_); }

 private:
  struct Slot {
    Window window;
    WallTime start;
    WallTime end;
    Duration frame;
    double spent_before = 0;
    double allowance = 0;
  };

  void begin_slot(const Facts& facts, WallTime time);

  std::optional<Slot> slot_;
  double planned_ = 0;
  bool is_open_ = false;
  SteadyTime opened_at_;
  WallTime rests_until_;  // The end of the frame in which it shut.
  SteadyTime rested_at_;
  SteadyTime due_at_;
};

}  // namespace crosstalk::budget
