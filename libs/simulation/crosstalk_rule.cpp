#include "budget/judge.hpp"
#include "budget/permits.hpp"
#include "flight/tracker.hpp"
#include "simulation/rule.hpp"

namespace crosstalk::simulation {
namespace {

constexpr WallTime midnight = std::chrono::sys_days{std::chrono::year{2026} / 3 / 2};
constexpr Duration survey_period = 500ms;

// The daemons' pure parts, called as the daemons call them, without the links between.
class Daemons : public Rule {
 public:
  explicit Daemons(const Brief& brief) {
    CampaignTerms terms{.id = key_.campaign,
                        .creatives = {{.id = key_.creative,
                                       .highest_price = brief.bid_price,
                                       .has_deals = brief.has_deals}},
                        .pacing = brief.pacing};
    (brief.pacing == Pacing::fast ? terms.limits.total : terms.limits.daily) = brief.budget;
    book_.note_prices(terms);
    judge_.set(std::move(terms));
  }

  void see_bid(const Request& bid) override {
    tracker_.count_bid(auction_of(bid), midnight + bid.time);
    tracker_.watch_bid(auction_of(bid), midnight + bid.time);
  }

  void see_win(const Request& win, Duration now) override {
    tracker_.note_win(auction_of(win), midnight + now);
    unbooked_ += {win.price, 1};
  }

  double decide(Duration time) override {
    const Now now{midnight + time, SteadyTime{time}};
    const bool is_surveyed = time >= next_survey_;
    if (!is_surveyed && !tracker_.has_news() && unbooked_.wins == 0 && time < due_at_)
      return share_;
    if (is_surveyed) {
      next_survey_ = time + survey_period;
      complete_at_ = now.steady - pipeline_lag;
      tracker_.age_to(now.wall - pipeline_lag);
    }
    book_wins(now.wall);
    for (const flight::Sighting& sighting : tracker_.take_news(now.wall)) {
      forecasts_.add(sighting, book_.prices(), now.wall);
    }
    const budget::Evidence evidence{book_, forecasts_, nullptr, complete_at_, complete_at_};
    if (is_surveyed && ++surveys_ % 2 == 0) {
      forecasts_.learn(evidence.view(now));
      book_.age_paces();
    }

    judge_.touch(book_.take_touched());
    judge_.touch(forecasts_.take_touched());
    for (budget::Permit& permit : judge_.review(evidence, now))
      permits_.grant(std::move(permit), now.steady);
    permits_.renew(now.steady, complete_at_);
    permits_.review(now.steady);
    due_at_ = judge_.next_review().value_or(SteadyTime::max()).time_since_epoch();

    const budget::Standing& standing = permits_.standing(key_.campaign);
    return share_ =
               standing.campaign.reason == budget::Reason::run && standing.stopped_creatives.empty()
                   ? 1
                   : 0;
  }

  Duration due_at() const override { return due_at_; }

 private:
  flight::Auction auction_of(const Request& request) const {
    return {key_.campaign,
            key_.creative,
            {reinterpret_cast<const char*>(&request.id), sizeof request.id}};
  }

  void book_wins(WallTime now) {
    if (unbooked_.wins == 0) return;
    key_.hour = book_.periods(now).hour;
    const wins::Batch batch{.lines = {{key_, std::exchange(unbooked_, {})}}};
    book_.take(batch, now);
    forecasts_.add(batch.lines[0], book_.prices(), now);
  }

  wins::LineKey key_{"1", "1", wins::AdType::banner};
  flight::Tracker tracker_;
  wins::Tally unbooked_;
  budget::Book book_{{}, midnight};
  budget::Forecasts forecasts_;
  budget::Judge judge_;
  budget::Permits permits_;
  Duration next_survey_{};
  std::int64_t surveys_ = 0;
  SteadyTime complete_at_;
  Duration due_at_{};
  double share_ = 0;
};

}  // namespace

std::unique_ptr<Rule> crosstalk_rule(const Brief& brief) {
  return std::make_unique<Daemons>(brief);
}

}  // namespace crosstalk::simulation
