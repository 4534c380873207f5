#include "no_bid_feed.hpp"

#include <random>

namespace crosstalk::manager {
namespace {

// A bidder writes four records a minute.
constexpr std::int64_t records_of_history = 200;

kafka::Settings for_this_reader(kafka::Settings settings) {
  // A group of one, because each manager wants every partition.
  settings.properties["group.id"] = fmt::format("crosstalk-manager-{:08x}", std::random_device{}());
  settings.properties.emplace("allow.auto.create.topics", "true");
  settings.properties.emplace("queued.max.messages.kbytes", "1024");
  settings.properties.emplace("fetch.wait.max.ms", "2000");
  return settings;
}

}  // namespace

NoBidFeed::NoBidFeed(Host& host, const Settings& settings)
    : left_out_{host.metrics.counter("events_dropped_total", "Records left out, by reason.",
                                     {{"reason", "no_bid_reason_unreadable_or_over_limit"}})},
      next_read_{host.loop},
      sweep_{host.loop},
      reader_{host.loop,
              for_this_reader(settings.kafka),
              "",
              settings.reasons_topic,
              {.on_readable = [this] { read(); },
               .on_assigned =
                   [this](const std::vector<std::int32_t>& partitions) {
                     no_bids_ = {};
                     std::map<std::int32_t, std::int64_t> offsets;
                     for (const std::int32_t partition : partitions) {
                       offsets[partition] = kafka::Reader::before_end(records_of_history);
                     }
                     reader_.read_from(offsets);
                   },
               .on_revoked = [] {}}} {
  sweep_.every(10s, [this] { no_bids_.forget_old(read_clocks().wall); });
  read();
}

void NoBidFeed::read() {
  const auto events = reader_.poll();
  for (const kafka::Event& event : events)
    left_out_.Increment(no_bids_.add(event.value, read_clocks().wall));
  if (!events.empty()) next_read_.after(0ms, [this] { read(); });
}

}  // namespace crosstalk::manager
