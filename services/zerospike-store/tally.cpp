#include "tally.hpp"

#include "log/log.hpp"

namespace crosstalk::store {
namespace {

constexpr Duration log_period = 1min;
constexpr std::size_t logged_topic_size_max = 64;

}  // namespace

Tally::Tally(Metrics& metrics) {
  series_[0].counter = &metrics.counter("store_messages_relayed_total", "Messages passed on.");
  for (std::size_t i = 1; i < series_.size(); ++i) {
    series_[i].counter =
        &metrics.counter("store_messages_withheld_total", "Messages not passed on.",
                         {{"reason", std::string{verdict_names[i]}}});
  }
}

// Never the body: a command can hold a key to S3.
void Tally::count(Verdict verdict, std::string_view topic, SteadyTime now) {
  const auto index = static_cast<std::size_t>(verdict);
  Series& series = series_[index];
  series.counter->Increment();
  if (verdict == Verdict::relayed || verdict == Verdict::keep_alive) return;
  if (now < series.quiet_until) return;
  series.quiet_until = now + log_period;
  log::warn("Withheld a message on \"{}\": {}. The next minute's are only counted",
            topic.substr(0, logged_topic_size_max), verdict_names[index]);
}

}  // namespace crosstalk::store
