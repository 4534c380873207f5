#include "predicted_spend.hpp"

#include "core/text.hpp"

namespace crosstalk::controller {
namespace {

kafka::Settings with_own_group(const Settings& settings) {
  kafka::Settings kafka =
      settings.ad_groups.kafka.in_group("crosstalk", "budget-controller-" + settings.region);
  kafka.properties.insert({{"fetch.wait.max.ms", "2000"},
                           {"heartbeat.interval.ms", "2000"},
                           {"queued.max.messages.kbytes", "4096"}});
  return kafka;
}

}  // namespace

PredictedSpend::PredictedSpend(Host& host, const Settings& settings, AdGroupKeeper& keeper)
    : metrics_{host.metrics},
      topic_{settings.ad_groups.predicted_topic},
      keeper_{keeper},
      next_read_{host.loop},
      reader_{host.loop,
              with_own_group(settings),
              "",
              topic_,
              {.on_readable = [this] { read(); },
               .on_assigned = std::bind_front(&PredictedSpend::resume, this),
               .on_revoked = [] {}}} {}

void PredictedSpend::resume(const std::vector<std::int32_t>& partitions) {
  const auto& stored = keeper_.bank()->bookmarks().windows;
  std::map<std::int32_t, std::int64_t> offsets;
  for (const std::int32_t index : partitions) {
    const auto found = stored.find({.topic = topic_, .index = index});
    offsets[index] = found == stored.end() ? -1 : found->second;
  }
  reader_.read_from(offsets);
}

void PredictedSpend::read() {
  const std::span<const kafka::Event> events = reader_.poll();
  if (events.empty()) return;
  for (const kafka::Event& event : events) {
    if (event.is_end) continue;
    metrics_
        .counter("ad_group_windows_total", "Windows of insertions that were read.",
                 {{"result", take(event)}})
        .Increment();
    keeper_.bank()->move_bookmarks().windows[{.topic = topic_, .index = event.partition}] =
        event.offset + 1;
  }
  keeper_.note_change();
  next_read_.after(0ms, [this] { read(); });  // Campaigns get their turn during a backlog.
}

std::string PredictedSpend::take(const kafka::Event& window) try {
  const ad_groups::GroupId group = ad_groups::group_in(window.key().value_or(""));
  const Money sum = ad_groups::amount_in(window.value, "The sum");
  const Money of_gates = ad_groups::amount_in(window.header("gate-sum").value_or("0"), "gate-sum");
  if (sum <= of_gates) return "only_gates";

  const WallTime now = read_clocks().wall;
  const auto end_ms = parse_number(window.header("window-end-ms").value_or(""));
  const WallTime stamp = end_ms ? from_epoch_ms(*end_ms) : window.time;
  const WallTime time = stamp > WallTime{} ? std::min(stamp, now) : now;
  if (time + keeper_.bank()->rules().expiry < now) return "expired";
  return keeper_.bank()->reserve(group, sum - of_gates, time) ? "reserved" : "unknown_group";
} catch (const ad_groups::Invalid&) {
  return "malformed";
}

}  // namespace crosstalk::controller
