#include <algorithm>

#include "simulation/rule.hpp"

namespace crosstalk::simulation {
namespace {

class Polling : public Rule {
 public:
  Polling(const Brief& brief, Duration period, Duration phase)
      : budget_{brief.budget}, period_{period}, next_poll_{brief.start + phase} {}

  void see_win(const Request& win, Duration /*now*/) override { billed_ += win.price; }

  double decide(Duration now) override {
    if (now >= next_poll_) {
      next_poll_ = now + period_;
      is_spent_ = billed_ >= budget_;
    }
    return is_spent_ ? 0 : 1;
  }

 private:
  Money budget_;
  Duration period_;
  Duration next_poll_;
  Money billed_;
  bool is_spent_ = false;
};

class LinkedIn : public Rule {
 public:
  explicit LinkedIn(const Brief& brief) : brief_{brief}, next_step_{brief.start + 1min} {}

  void see_win(const Request& win, Duration /*now*/) override { billed_ += win.price; }

  double decide(Duration now) override {
    if (now >= next_step_) {
      next_step_ += 1min;
      const double planned = (now - brief_.start) / (brief_.length * 22.0 / 24);
      const bool is_behind = static_cast<double>(billed_.nanos()) <=
                             planned * static_cast<double>(brief_.budget.nanos());
      share_ = std::min(1.0, share_ * (is_behind ? 1.1 : 0.9));
    }
    return billed_ >= brief_.budget ? 0 : share_;
  }

 private:
  Brief brief_;
  Duration next_step_;
  Money billed_;
  double share_ = 0.1;
};

}  // namespace

std::unique_ptr<Rule> polling_rule(const Brief& brief, Duration period, Duration phase) {
  return std::make_unique<Polling>(brief, period, phase);
}

std::unique_ptr<Rule> linkedin_rule(const Brief& brief) {
  return std::make_unique<LinkedIn>(brief);
}

}  // namespace crosstalk::simulation
