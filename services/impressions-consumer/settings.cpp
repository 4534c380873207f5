#include "settings.hpp"

#include <fmt/core.h>

#include "budget_link/client.hpp"
#include "core/text.hpp"
#include "daemon/config.hpp"

namespace crosstalk::consumer {
namespace {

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

}  // namespace

Settings Settings::read(Config& config) {
  Settings settings{.kafka = kafka::Settings::read(config),
                    .controller = budget_link::read_address(config),
                    .group = config.text("consumer.group", "crosstalk-impressions-consumer"),
                    .topic = kafka::read_topic(config, "consumer.wins_topic", "wins"),
                    .dead_letter_topic =
                        kafka::read_topic(config, "consumer.dead_letter_topic", "wins-dead-letter"),
                    .rules = read_rules(config)};
  if (settings.topic == settings.dead_letter_topic) {
    config.reject("consumer.dead_letter_topic",
                  "is the topic that wins are read from, so dead letters would circle for ever.");
  }
  return settings;
}

}  // namespace crosstalk::consumer
