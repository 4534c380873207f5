#pragma once

#include <optional>

#include "budget/bid_rate.hpp"
#include "budget/loss_watch.hpp"
#include "budget/outlook.hpp"
#include "budget/silence.hpp"

namespace crosstalk::budget {

// How far the controller can see.
struct View {
  WallTime now;
  Periods periods;
  WallTime wins_complete_to;
  std::optional<WallTime> bids_complete_to;  // Empty without spend-aggregator.
  WallTime last_heard_at;                    // Of the latest bid or win of any creative.
};

// All that has been learnt about a creative, which is stored.
struct Knowledge {
  Timeline timeline;
  DelayEvidence delays;
  int halvings = 0;  // Of the slowest delays, as pauses have shown where bids cannot be seen.
  BidRate rate;
  LossWatch loss;
  std::array<Activity, 24> by_hour{};  // Of the day, in UTC.

  Money highest_price;
  WallTime priced_at;  // The yield is learnt from the wins since then.
  WallTime first_bid_at;
  WallTime last_bid_at;
  WallTime active_at;   // Of the last bid or win.
  WallTime alarmed_at;  // When notices last seemed to be lost.
  WallTime learnt_to;
  int seconds_with_wins = 0;
  Duration stop_latency{};
  WallTime stop_latency_at;
};

// Learns what one creative's bids cost and how late that shows, and says what is still to come.
class Forecaster {
 public:
  Forecaster(Knowledge knowledge, WallTime now);

  void set_price(Money highest, WallTime now);
  void set_live(bool is_live, WallTime now);
  void add_bids(double count, WallTime time);
  void add(const flight::Passage& passage, WallTime now);
  void add_wins(double count, Money spend, WallTime now);

  // Call once a second. It says whether anything may have changed.
  bool learn(const View& view);
  Outlook outlook(View view, bool has_deals) const;

  // Gives the missing spend up, and takes the present win rate for the real one.
  Money release(WallTime now);
  // After the wall clock was set by so much.
  void shift(Duration step);
  // Ten thousand bids have had time for a win, and none has come.
  bool never_wins() const { return per_bid_.wins_seen == 0 && per_bid_.usual_wins < 1e-4; }
  const Knowledge& knowledge() const { return known_; }

 private:
  // When it was last allowed to bid.
  struct Spell {
    WallTime start;
    std::optional<WallTime> end;
    WallTime end_of_last;
    double live_before = 0;
  };

  double live_until(WallTime time) const;
  void note_live_time(WallTime now);
  Activity& this_hour(WallTime now);
  bool sees_bids(const View& view) const;
  bool bids_have_dried_up(const View& view) const;
  void note_blindness(const View& view);
  Duration stop_latency(WallTime now, bool has_deals) const;
  void note_silence(const View& view);
  bool wins_are_stalled() const { return no_wins_.is_stall(wins_overdue_); }
  double unheard_time(const View& view) const;

  void fit();
  void learn_from_pause(const View& view);
  void watch_for_loss(const View& view);
  Outlook outlook_by_bids(const View& view, Duration latency) const;
  Outlook outlook_by_time(const View& view, Duration latency) const;
  double live_in_flight(const View& view, Duration latency) const;
  static Outlook priced(const Yield& yield, double in_flight, double rate, double usual_rate);

  Knowledge known_;
  // These four are fitted together, and fit only each other.
  Delays delays_;
  Duration known_age_{};
  Yield per_bid_;
  Yield per_second_;
  WallTime made_at_;
  Spell spell_;
  double live_until_last_bid_ = 0;
  WallTime live_noted_to_;
  Activity since_learning_;
  std::optional<WallTime> blind_since_;
  double wins_while_blind_ = 0;
  WallTime last_win_at_;
  double wins_overdue_ = 0;  // Since then.
  Silence no_wins_;
  Silence no_bids_;
  bool has_been_away_;  // Wins since the knowledge was stored are not on the timeline.
};

}  // namespace crosstalk::budget
