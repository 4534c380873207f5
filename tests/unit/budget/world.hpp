#pragma once

#include <gtest/gtest.h>

#include "budget/feed.hpp"
#include "budget/judge.hpp"
#include "budget/permits.hpp"

namespace crosstalk::budget {

constexpr Money cents(std::int64_t count) { return Money::from_nanos(count * 10'000'000); }
constexpr Money dollars(std::int64_t count) { return cents(count * 100); }

constexpr WallTime midnight = std::chrono::sys_days{std::chrono::year{2026} / 3 / 2};

// The real book, judge and permits, over a clock and links that a test controls.
class World {
 public:
  explicit World(WallTime start, IdCaps caps = {}) : book{{}, start, caps}, now_{start} { beat(); }

  void set(const CampaignTerms& terms) {
    book.note_prices(terms);
    judge_.set(terms);
    exchange();
  }

  void win(wins::LineKey key, Money price) {
    if (key.hour == WallTime{}) key.hour = Periods::at(now_.wall, {}).hour;
    wins::Batch batch{partition_, book.position(partition_), book.position(partition_)};
    ++batch.to.next_offset;
    batch.lines = {{std::move(key), {price, 1}}};
    EXPECT_TRUE(book.take(batch, now_.wall));
    exchange();
  }
  void win(const std::string& campaign, Money price) { win(wins::LineKey{campaign}, price); }

  void advance(Duration time) {
    for (; time > 0ms; time -= 100ms) {
      now_ = {now_.wall + 100ms, now_.steady + 100ms};
      if (now_.steady.time_since_epoch() % 500ms == 0ms) beat();
      if (const auto due = permits_.next_review(); due && *due <= now_.steady) review();
    }
  }

  const Standing& standing(const std::string& campaign) const {
    return permits_.standing(campaign);
  }
  Reason reason(const std::string& campaign) const { return standing(campaign).campaign.reason; }
  Periods periods() const { return Periods::at(now_.wall, {}); }

  Book book;
  bool consumer_is_up = true;
  bool controller_is_up = true;
  std::size_t permits_sent = 0;
  std::size_t standings_changed = 0;

 private:
  void beat() {
    if (consumer_is_up) feed_.note(partition_, 1, now_.steady);
    if (consumer_is_up && now_.steady.time_since_epoch() % 1s == 0ms) book.age_paces();
    exchange();
  }

  void exchange() {
    if (!controller_is_up) return;
    judge_.touch(book.take_touched());
    const Evidence evidence{book, no_forecasts_, nullptr, feed_.complete_at().value()};
    for (const Permit& permit : judge_.review(evidence, now_)) {
      permits_.grant(permit, now_.steady);
      ++permits_sent;
    }
    permits_.renew(now_.steady, feed_.complete_at().value());
    review();
  }

  void review() { standings_changed += permits_.review(now_.steady).size(); }

  Now now_;
  wins::Partition partition_{"cluster", "wins", 0};
  Feed feed_;
  Forecasts no_forecasts_;
  Judge judge_;
  Permits permits_;
};

}  // namespace crosstalk::budget
