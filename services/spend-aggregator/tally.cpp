#include "tally.hpp"

#include <utility>

#include "log/log.hpp"
#include "loop/loop.hpp"
#include "windows/count_key.hpp"

namespace crosstalk::aggregator {
namespace {

using windows::Outcome;

constexpr std::size_t quoted_size_max = 255;

// The outcome's label, and what to tell the operator of it.
std::pair<std::string, std::string_view> words_for(Outcome outcome, bool keeps_all) {
  switch (outcome) {
    case Outcome::summed:
      return {"summed", ""};
    case Outcome::late:
      return {"late", keeps_all ? ""
                                : "came after their window had closed, and are in no sum. "
                                  "counts.grace_ms keeps windows open for longer"};
    case Outcome::ahead:
      return {"ahead", keeps_all ? "were stamped ahead of the clock. Check the sender's clock"
                                 : "were stamped past counts.ahead_max_ms, and are in no sum"};
    case Outcome::repeat:
      return {"repeat", ""};
    case Outcome::malformed:
      return {"malformed", "could not be read, and add nothing"};
    case Outcome::replayed:
      break;
  }
  return {"replayed", ""};
}

}  // namespace

Tally::Tally(Metrics& metrics, const Job& job)
    : topic_{job.input.name},
      closed_{metrics.counter("windows_closed_total", "Windows whose results are stored.",
                              {{"job_name", job.name}})},
      cut_short_{metrics.counter("windows_cut_short_total",
                                 "Windows closed early for want of room.",
                                 {{"job_name", job.name}})},
      lost_{
          metrics.counter("window_offsets_lost_total",
                          "Offsets that Kafka deleted before their windows' results were written.",
                          {{"job_name", job.name}})} {
  for (std::size_t index = 0; index < series_.size(); ++index) {
    const auto [label, alert] = words_for(static_cast<Outcome>(index), job.rules.keeps_all);
    series_[index].alert = alert;
    series_[index].counter =
        &metrics.counter("window_records_total", "Records read, by what became of them.",
                         {{"job_name", job.name}, {"outcome", label}});
  }
}

void Tally::publish(SteadyTime now) {
  for (Series& series : series_) {
    if (series.unpublished > 0) {
      series.counter->Increment(static_cast<double>(std::exchange(series.unpublished, 0)));
    }
    if (series.unlogged == 0 || now < series.quiet_until) continue;
    log::warn("{} record(s) of {} {}. The first: {}", std::exchange(series.unlogged, 0), topic_,
              series.alert, series.example);
    series.quiet_until = now + 1min;
  }
}

void Tally::note_cut_short(const windows::Window& window) {
  cut_short_.Increment();
  const SteadyTime now = read_clocks().steady;
  if (now < cut_short_quiet_until_) return;
  cut_short_quiet_until_ = now + 1min;
  log::warn("The window of {} from {} closed early for want of room, and may get more results",
            topic_, windows::text_of(window.start));
}

void Tally::note_lost(std::int32_t partition, std::int64_t from, std::int64_t to) {
  lost_.Increment(static_cast<double>(to - from));
  log::error("Kafka has deleted offsets {} to {} of {}/{}, so sums lack them. Raise its retention",
             from, to - 1, topic_, partition);
}

std::string Tally::describe(const kafka::Event& event) {
  const auto file = event.header(windows::file_header);
  return fmt::format("partition {}, offset {}, stamped {}{}{}", event.partition, event.offset,
                     windows::text_of(event.time), file ? ", from " : "",
                     file.value_or("").substr(0, quoted_size_max));
}

}  // namespace crosstalk::aggregator
