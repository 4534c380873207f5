#include "job.hpp"

#include <fmt/core.h>

#include <array>

#include "core/money.hpp"
#include "daemon/config.hpp"
#include "uploads/settings.hpp"
#include "windows/count_key.hpp"
#include "windows/insertion.hpp"

namespace crosstalk::aggregator {
namespace {

// The headers that tell a result's window.
struct Bounds {
  explicit Bounds(const windows::Window& window)
      : start{std::to_string(epoch_ms(window.start))}, end{std::to_string(epoch_ms(window.end))} {}

  kafka::Header start_header() const { return {"window-start-ms", start}; }
  kafka::Header end_header() const { return {"window-end-ms", end}; }

  std::string start;
  std::string end;
};

class SpendFormat : public Format {
 public:
  std::optional<windows::Fact> read(const kafka::Event& event) override {
    std::optional<windows::Fact> fact = parser_.parse(event.value);
    if (fact) fact->marked = event.header("crosstalk-gate").has_value();
    return fact;
  }

  void write(kafka::Transactions& writer, const std::string& topic,
             const windows::Window& window) const override {
    const Bounds bounds{window};
    for (const auto* entry : window.in_key_order()) {
      const auto& [group, sum] = *entry;
      const std::string gated = text_of(sum.marked);
      const std::array headers{bounds.start_header(), bounds.end_header(),
                               kafka::Header{"gate-sum", gated}};
      writer.write(topic, {group, text_of(sum.total), sum.latest, headers});
    }
  }

  std::string text_of(const windows::Integer& nanos) const override {
    return Money::from_nanos(nanos.clamped()).text();
  }

 private:
  windows::InsertionParser parser_;
};

class CountsFormat : public Format {
 public:
  std::optional<windows::Fact> read(const kafka::Event& event) override {
    const std::optional<std::string_view> key = event.key();
    if (!key || !windows::CountKey::parse(*key)) return std::nullopt;
    std::optional<windows::Integer> count = windows::Integer::parse(event.value);
    return windows::Fact{.key = *key,
                         .amount = count.value_or(windows::Integer{}),
                         .source = event.header(windows::file_header).value_or(""),
                         .flawed = !count};
  }

  void write(kafka::Transactions& writer, const std::string& topic,
             const windows::Window& window) const override {
    const Bounds bounds{window};
    const std::array headers{bounds.start_header(), bounds.end_header()};
    for (const auto* entry : window.in_key_order()) {
      const auto& [key, sum] = *entry;
      const auto [user_agent, kind] = windows::CountKey::parse(key).value();
      writer.write(
          topic, {user_agent, fmt::format("{}-{}", kind, text_of(sum.total)), sum.latest, headers});
    }
  }

  std::string text_of(const windows::Integer& count) const override { return count.text(); }
};

// Each job has a group of its own, so that one's rebalances do not interrupt the other.
kafka::Settings read_kafka(Config& config, std::string_view job) {
  kafka::Settings settings = kafka::Settings::read(config).in_group(
      config.text("aggregator.group", "crosstalk-spend-aggregator"), job);
  kafka::Properties& properties = settings.properties;
  properties["isolation.level"] = "read_committed";
  properties.insert(
      {// A record is fetched as soon as it is written, so an idle reader can wake seldom.
       {"fetch.wait.max.ms", "1000"},
       {"heartbeat.interval.ms", "2000"},
       {"topic.metadata.refresh.interval.ms", "30000"},
       // A small record takes ten times its size once fetched. These keep to the cache.
       {"max.partition.fetch.bytes", "50000"},
       {"queued.min.messages", "30000"}});
  return settings;
}

}  // namespace

Job read_spend_job(Config& config) {
  Job job{
      .name = "spend",
      .kafka = read_kafka(config, "spend"),
      .input = {kafka::read_topic(config, "aggregator.insertions_topic", "ad-insertion-input"), 1},
      .output = {kafka::read_topic(config, "aggregator.predicted_topic", "predicted-spend-output"),
                 2},
      .rules = {.size = config.milliseconds("aggregator.window_ms", 10s, 100ms, 1h),
                .grace = 500ms,
                .ahead_max = 10s,
                .keeps_all = true},
      .idle_close = 1s,
      .format = std::make_shared<SpendFormat>()};
  if (job.input.name == job.output.name) {
    config.reject("aggregator.predicted_topic", "must differ from aggregator.insertions_topic.");
  }
  return job;
}

Job read_counts_job(Config& config) {
  const auto counting = uploads::Counting::read(config);
  const Duration idle_close = config.milliseconds("counts.idle_close_ms", 0ms, 0ms, 366 * 24h);
  return {.name = "counts",
          .kafka = read_kafka(config, "counts"),
          .input = {counting.input_topic, counting.partitions},
          .output = {counting.output_topic, counting.partitions},
          .topic_properties = uploads::count_topic_properties,
          .rules = counting.rules,
          .idle_close = idle_close > 0ms ? std::optional{idle_close} : std::nullopt,
          .format = std::make_shared<CountsFormat>()};
}

}  // namespace crosstalk::aggregator
