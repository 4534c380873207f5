#include "simulation/run.hpp"

#include <algorithm>
#include <deque>

#include <queue>
#include <utility>

#include "simulation/dice.hpp"
#include "simulation/rule.hpp"

namespace crosstalk::simulation {
namespace {

constexpr Duration report_period = 50ms;
constexpr Duration slot_length = 15min;
constexpr Duration deals_latency = 1s;
constexpr double curve_step = 0.002;
constexpr std::uint64_t bidder_stream = 1ULL << 63;

std::unique_ptr<Rule> rule_of(Contender contender, const Brief& brief, Dice& dice) {
  if (contender == Contender::crosstalk) return crosstalk_rule(brief);
  if (contender == Contender::linkedin) return linkedin_rule(brief);
  if (contender == Contender::stop) return polling_rule(brief, 0ms, 0ms);
  return polling_rule(brief, 1min, Duration{dice.bits() % 60'000});
}

double slot_error(const std::vector<double>& slots, Pacing pacing) {
  const auto count = static_cast<double>(slots.size());
  double squares = 0;
  for (std::int64_t slot = 0; slot < std::ssize(slots); ++slot) {
    const Duration middle = slot * slot_length + slot_length / 2;
    const double planned = pacing == Pacing::traffic ? Traffic::daily_rhythm(middle) : 1;
    squares += std::pow(slots[slot] * count - planned, 2);
  }
  return std::sqrt(squares / count);
}

// The bidders and the exchange.
class Market {
 public:
  Market(const Scenario& scenario, Contender contender)
      : scenario_{scenario},
        dice_{scenario.seed, bidder_stream},
        latency_{10ms + Duration{dice_.bits() % 50} + (scenario.has_deals ? deals_latency : 0ms)},
        brief_{Money::from_nanos(std::llround(scenario.impressions) * mean_price.nanos()),
               traffic_.bid_price(), scenario.pacing, scenario.has_deals,
               // The shape of the traffic takes a day to learn.
               scenario.pacing == Pacing::traffic ? 24h : 0h, scenario.length()},
        rule_{rule_of(contender, brief_, dice_)},
        now_{contender == Contender::crosstalk ? 0ms : brief_.start},
        slots_(brief_.length / slot_length + 1) {}

  Outcome run() && {
    const Duration end = brief_.start + brief_.length;
    Duration next_report = now_;
    double decided = 0;
    while (now_ < end) {
      if (now_ >= next_report) {
        next_report += report_period;
        report();
      }
      const double share = rule_->decide(now_);
      if (std::exchange(decided, share) != share) {
        commands_.emplace_back(now_ + latency_, share);
        outcome_.commands += now_ >= brief_.start ? 1 : 0;
      }
      trade_until(std::min({next_report, std::max(rule_->due_at(), now_ + 1ms), end}));
    }
    slots_.pop_back();
    if (scenario_.pacing != Pacing::fast)
      outcome_.slot_error = slot_error(slots_, scenario_.pacing);
    outcome_.curve.push_back({brief_.length, outcome_.spent});
    return std::move(outcome_);
  }

 private:
  struct Later {
    bool operator()(const Request& a, const Request& b) const {
      return a.noticed_at > b.noticed_at;
    }
  };

  void report() {
    const Duration seen_to = now_ - pipeline_lag;
    for (; !bids_.empty() && bids_.front().time <= seen_to; bids_.pop_front())
      rule_->see_bid(bids_.front());
    for (; !wins_.empty() && wins_.top().noticed_at <= seen_to; wins_.pop())
      rule_->see_win(wins_.top(), now_);
  }

  void trade_until(Duration end) {
    while (now_ < end) {
      for (; !commands_.empty() && commands_.front().first <= now_; commands_.pop_front()) {
        share_ = commands_.front().second;
      }
      const Duration until = commands_.empty() ? end : std::min(end, commands_.front().first);
      if (share_ > 0) {
        for (const Request& request : traffic_.between(now_, until, share_)) bid(request);
        if (now_ >= brief_.start) outcome_.time_live += until - now_;
      }
      now_ = until;
    }
  }

  void bid(const Request& request) {
    if (scenario_.shows_bids) bids_.push_back(request);
    if (!request.noticed_at) return;
    wins_.push(request);
    const Duration time = request.time - brief_.start;
    if (time < 0ms) return;
    const double cost =
        static_cast<double>(request.price.nanos()) / static_cast<double>(brief_.budget.nanos());
    const double drawn = outcome_.curve.empty() ? -1 : outcome_.curve.back().spent;
    // A point before a step as well, so that a pause is drawn flat.
    if (outcome_.spent >= drawn + curve_step || time > last_win_ + scenario_.gone_in / 50) {
      outcome_.curve.push_back({last_win_, outcome_.spent});
      outcome_.curve.push_back({time, outcome_.spent});
    }
    last_win_ = time;
    outcome_.spent += cost;
    slots_.at(time / slot_length) += cost;
  }

  const Scenario& scenario_;
  Traffic traffic_{scenario_};
  Dice dice_;
  Duration latency_;
  Brief brief_;
  std::unique_ptr<Rule> rule_;

  Duration now_;
  double share_ = 0;
  std::deque<std::pair<Duration, double>> commands_;
  std::deque<Request> bids_;
  std::priority_queue<Request, std::vector<Request>, Later> wins_;
  Duration last_win_{};
  std::vector<double> slots_;
  Outcome outcome_;
};

}  // namespace

Outcome run(const Scenario& scenario, Contender contender) {
  return Market{scenario, contender}.run();
}

}  // namespace crosstalk::simulation
