#include "settings.hpp"

#include <fmt/core.h>

#include <set>

#include "budget_link/client.hpp"
#include "core/text.hpp"
#include "daemon/config.hpp"

namespace crosstalk::consumer {
namespace {

using wins::Event;

Money read_price_max(Config& config, Money fallback) {
  constexpr std::string_view key = "consumer.price_max_cpm";
  constexpr Money most = Money::from_nanos(1'000'000'000'000);
  const std::string text = config.text(key, fallback.cpm_text());
  const std::optional<Money> price = Money::parse_cpm(trim(text));
  if (price > Money{} && price <= most) return *price;
  config.reject(key, fmt::format("is \"{}\", but must be a CPM above 0 and at most {}.", text,
                                 most.cpm_text()));
  return fallback;
}

wins::Rules read_rules(Config& config) {
  const wins::Rules defaults;
  return {.repeat_window =
              config.milliseconds("consumer.repeat_window_ms", defaults.repeat_window, 1s, 24h),
          .repeat_window_size_max = static_cast<std::size_t>(config.integer(
              "consumer.repeat_window_wins",
              static_cast<std::int64_t>(defaults.repeat_window_size_max), 1, 100'000'000)),
          .price_max = read_price_max(config, defaults.price_max)};
}

std::map<Event, std::string> read_other_topics(Config& config) {
  std::map<Event, std::string> topics{
      {Event::pixel, kafka::read_topic(config, "consumer.pixels_topic", "pixels")},
      {Event::click, kafka::read_topic(config, "consumer.clicks_topic", "clicks")},
      {Event::bid, kafka::read_topic(config, "consumer.bids_topic", "bids")},
      {Event::impression, kafka::read_topic(config, "consumer.impressions_topic", "impressions")}};
  if (config.flag("consumer.wins_only", false)) topics.clear();
  return topics;
}

}  // namespace

Settings Settings::read(Config& config) {
  Settings settings{.kafka = kafka::Settings::read(config),
                    .controllers = budget_link::read_addresses(config),
                    .group = config.text("consumer.group", "crosstalk-impressions-consumer"),
                    .topic = kafka::read_topic(config, "consumer.wins_topic", "wins"),
                    .dead_letter_topic =
                        kafka::read_topic(config, "consumer.dead_letter_topic", "wins-dead-letter"),
                    .rules = read_rules(config),
                    .other_topics = read_other_topics(config)};
  if (settings.topic == settings.dead_letter_topic) {
    config.reject("consumer.dead_letter_topic",
                  "is the topic that wins are read from, so dead letters would circle for ever.");
  }
  const auto& others = settings.other_topics;
  if (others.contains(Event::pixel) &&
      std::set{settings.topic, others.at(Event::pixel), others.at(Event::click)}.size() < 3) {
    config.reject("consumer.pixels_topic",
                  "must differ from consumer.clicks_topic, and both from consumer.wins_topic.");
  }
  return settings;
}

Settings Settings::for_other(Event other) const {
  Settings settings = *this;
  settings.event = other;
  settings.topic = other_topics.at(other);
  // A group of their own, whose rebalances do not interrupt wins.
  settings.kafka = kafka.in_group(group, fmt::format("{}s", name_of(other)));
  // No campaign waits for these records, so they can do with fewer wake-ups.
  settings.kafka.properties.insert({{"fetch.wait.max.ms", "2000"},
                                    {"heartbeat.interval.ms", "2000"},
                                    {"topic.metadata.refresh.interval.ms", "30000"}});
  return settings;
}

}  // namespace crosstalk::consumer
