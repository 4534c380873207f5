#include "outcomes.hpp"

#include <utility>

#include "log/log.hpp"

namespace crosstalk::consumer {
namespace {

using wins::Outcome;

std::string_view alert_for(Outcome outcome) {
  switch (outcome) {
    case Outcome::booked:
    case Outcome::repeat:
      break;
    case Outcome::booked_at_zero:
      return "had a price of zero, and count for nothing against budgets. Check the price macro";
    case Outcome::estimated:
      return "had no usable price, and were charged at the bid. Check the price macro";
    case Outcome::malformed:
      return "were not a JSON object, and went to the dead-letter topic";
    case Outcome::no_campaign:
      return "had no adId, and went to the dead-letter topic";
    case Outcome::no_price:
      return "had no usable price, bid or known creative, and went to the dead-letter topic";
  }
  return "";
}

}  // namespace

Outcomes::Outcomes(Metrics& metrics, wins::Event event) {
  const std::string name = fmt::format("{}s", name_of(event));
  for (std::size_t index = 0; index < series_.size(); ++index) {
    series_[index].counter = &metrics.counter(
        name + "_total", "Records of the " + name + " topic, by what became of them.",
        {{"outcome", std::string{wins::name_of(static_cast<Outcome>(index))}}});
  }
}

void Outcomes::add(const wins::Cut& cut, SteadyTime now) {
  for (std::size_t index = 0; index < series_.size(); ++index) {
    Series& series = series_[index];
    series.counter->Increment(static_cast<double>(cut.outcomes[index]));
    if (cut.batch.partition.event != wins::Event::win) continue;
    series.unlogged += cut.outcomes[index];
    const std::string_view alert = alert_for(static_cast<Outcome>(index));
    if (alert.empty() || series.unlogged == 0 || now < series.quiet_until) continue;
    log::warn("{} record(s) of {} {}.", std::exchange(series.unlogged, 0),
              cut.batch.partition.topic, alert);
    series.quiet_until = now + 1min;
  }
}

}  // namespace crosstalk::consumer
