#include "settings.hpp"

#include "budget_link/client.hpp"
#include "core/text.hpp"
#include "daemon/common_settings.hpp"

namespace crosstalk::controller {
namespace {

Polling read_polling(Config& config, const elastic::Settings& elk) {
  const bool is_chosen = config.choice("controller.spend_source", {"kafka", "elasticsearch"}) == 1;
  const bool simulates = !elk.simulation_file.empty();
  if (is_chosen && !simulates && !elk.names_a_server()) {
    config.reject("elk.host", "is missing, but controller.spend_source is elasticsearch.");
  }
  const Duration period = config.milliseconds("elk.poll_ms", 5s, 100ms, 1min);
  return {.is_on = is_chosen || simulates,
          .period = period,
          .stale_after = config.milliseconds("elk.stale_after_ms", period + 40s, 2 * period, 1h),
          .lag_max = config.milliseconds("elk.lag_max_ms", 10min, 1ms, 24h)};
}

double read_rate(Config& config, std::string_view key, double fallback) try {
  return ad_groups::rate_in(config.text(key, std::to_string(fallback)), "");
} catch (const ad_groups::Invalid& mistake) {
  config.reject(key, fmt::format("{}.", trim(mistake.what())));
  return fallback;
}

AdGroupSettings read_ad_groups(Config& config, const budget::Zone& zone) {
  const ad_groups::Rules defaults;
  return {{config.milliseconds("ad_groups.in_flight_ms", defaults.expiry, 1s, 24h),
           read_rate(config, "ad_groups.impression_rate", defaults.impression_rate),
           read_rate(config, "ad_groups.action_rate", defaults.action_rate), zone},
          kafka::Settings::read(config),
          kafka::read_topic(config, "aggregator.predicted_topic", "predicted-spend-output")};
}

std::optional<Money> read_platform_cap(Config& config) {
  constexpr std::string_view key = "budget.platform_daily_cap";
  const std::string text = config.limit(key);
  const std::optional<Money> cap = Money::parse(text);
  if (!text.empty() && !(cap >= Money{})) {
    config.reject(key, fmt::format("is \"{}\", but must be an amount such as 2500.50.", text));
  }
  return cap;
}

budget::Policy read_policy(Config& config) {
  const budget::Policy usual;
  return {read_platform_cap(config),
          {config.milliseconds("budget.on_min_ms", usual.timing.on_min, 1ms, 10s),
           config.milliseconds("budget.off_min_ms", usual.timing.off_min, 100ms, 10min)},
          config.integer("budget.pacing_commands_per_s_max", usual.pacing_commands_per_s_max, 1,
                         100'000)};
}

}  // namespace

Settings Settings::read(Config& config) {
  const auto count = [&config](std::string_view key, std::size_t fallback) {
    return static_cast<std::size_t>(
        config.integer(key, static_cast<std::int64_t>(fallback), 1, 100'000'000));
  };
  const budget::IdCaps caps;
  const elastic::Settings elk = elastic::Settings::read(config);
  return {
      .region = read_region(config),
      .login = mysql::Login::read(config),
      .zone = elk.zone,
      .link_port = budget_link::read_port(config),
      .id_caps = {count("controller.unknown_creatives_max", caps.unknown_creatives),
                  count("controller.exchanges_max", caps.exchanges)},
      .unstored_rows_max = count("controller.unstored_rows_max", 200'000),
      .elk = elk,
      .history = static_cast<History>(config.choice("elk.history", {"import", "manual", "none"})),
      .polling = read_polling(config, elk),
      .ad_groups = read_ad_groups(config, elk.zone),
      .predicts = config.flag("budget.prediction", true),
      .policy = read_policy(config),
      .pauses_on_gap = config.flag("budget.pause_on_gap", true),
      .region_timeout = config.milliseconds("budget.region_timeout_ms", 1h, 3s, 366 * 24h)};
}

}  // namespace crosstalk::controller
