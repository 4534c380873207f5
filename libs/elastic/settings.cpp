#include "elastic/settings.hpp"

#include <fmt/format.h>

#include "core/address.hpp"
#include "core/text.hpp"
#include "daemon/config.hpp"
#include "daemon/file.hpp"
#include "loop/loop.hpp"
#include "queries/queries.hpp"
#include "wins/folder.hpp"

namespace crosstalk::elastic {
namespace {

http_client::Settings read_server(Config& config, std::string_view key, const std::string& given) {
  const std::string_view host = trim(given);
  if (host.empty()) return {};
  http_client::Settings server{.url = std::string{host},
                               .timeout = config.milliseconds("elk.timeout_ms", 20s, 100ms, 1h),
                               .ca_file = config.text("elk.ca_file"),
                               .user = config.text("elk.user"),
                               .password = config.text("elk.password")};
  if (const std::string api_key = config.text("elk.api_key"); !api_key.empty()) {
    server.headers.emplace_back("Authorization", "ApiKey " + api_key);
  }
  if (const auto address = Address::parse(host, config.port("elk.port", "$ESPORT"));
      address && host.find('/') == std::string_view::npos) {
    server.url = address->text();
  }
  try {
    const http_client::Client trial{server};
  } catch (const std::invalid_argument& mistake) {
    config.reject(key, fmt::format("cannot be used: {}", mistake.what()));
  }
  return server;
}

std::string read_query(Config& config, std::string_view name) {
  const std::string key = fmt::format("elk.{}_query", name);
  const std::string path = config.text(key);
  if (path.empty()) return std::string{queries::file(fmt::format("{}.json", name))};
  try {
    std::string query = read_file(path);
    // Without its range, a query would give the same sum for every period.
    const bool lacks_start = name == "daily" && query.find("_NOWMINUS_") == std::string::npos;
    if (lacks_start || (name != "lastlog" && query.find("_NOW_") == std::string::npos)) {
      config.reject(key,
                    fmt::format("names a query without {}.", lacks_start ? "_NOWMINUS_" : "_NOW_"));
    }
    return query;
  } catch (const std::runtime_error& failure) {
    config.reject(key, fmt::format("cannot be read: {}", failure.what()));
    return {};
  }
}

budget::Zone read_zone(Config& config) {
  constexpr std::string_view key = "budget.time_zone";
  try {
    return budget::budget_zone(config.text(key, "UTC"), read_clocks().wall);
  } catch (const reports::Refusal& refusal) {
    config.reject(key, fmt::format("cannot be used. {}.", refusal.what()));
    return {};
  }
}

}  // namespace

Settings Settings::read(Config& config) {
  const std::string host = config.text("elk.host", "$GHOST");
  const std::string roll_up_host = config.text("elk.agghost", "$AHOST");
  const std::string roll_up_index{trim(config.text("elk.total_index", "bidagg-*"))};
  const auto price_max = Money::parse_cpm(trim(config.text("consumer.price_max_cpm")));
  return {.wins_server = read_server(config, "elk.host", host),
          .roll_up_server = trim(roll_up_host).empty()
                                ? read_server(config, "elk.host", host)
                                : read_server(config, "elk.agghost", roll_up_host),
          .wins_index = std::string{trim(config.text("elk.wins_index", "wins-*"))},
          .roll_up_index = equal_ignoring_case(roll_up_index, "none") ? "" : roll_up_index,
          .daily_query = read_query(config, "daily"),
          .total_query = read_query(config, "total"),
          .last_log_query = read_query(config, "lastlog"),
          .price_max = price_max.value_or(wins::Rules{}.price_max),
          .simulation_file = config.text("elk.simFile"),
          .zone = read_zone(config)};
}

}  // namespace crosstalk::elastic
