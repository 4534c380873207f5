#include "crawler/settings.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "adstxt/host.hpp"
#include "core/text.hpp"
#include "daemon/file.hpp"
#include "directory/settings.hpp"

namespace crosstalk::crawler {
namespace {

constexpr Duration year = 365 * 24h;

// Our own key, else the ioneoss crawler's.
std::int64_t either(Config& config, std::string_view key, const StoreSpec& stores,
                    const std::string& their_key, std::int64_t fallback, std::int64_t most) {
  const std::string theirs = stores.get(their_key);
  const std::int64_t number = theirs.empty() ? fallback : parse_number(theirs).value_or(0);
  if (number >= 1 && number <= most) return config.integer(key, number, 1, most);
  config.reject(their_key,
                fmt::format("is \"{}\", but must be a whole number from 1 to {}.", theirs, most));
  return fallback;
}

http_client::FetcherSettings read_network(Config& config, const StoreSpec& stores) {
  http_client::FetcherSettings network;
  network.connect_timeout =
      config.milliseconds("crawler.connect_timeout_ms", network.connect_timeout, 10ms, 10min);
  network.user_agent =
      config.text("crawler.user_agent", "Crosstalk/" CROSSTALK_VERSION " (ads.txt crawler)");
  network.ca_file = config.text("crawler.ca_file");
  if (!network.ca_file.empty() && access(network.ca_file.c_str(), R_OK) != 0) {
    config.reject("crawler.ca_file", fmt::format("is {}, which cannot be read.", network.ca_file));
  }
  for (const std::string& text : config.list("crawler.allowed_networks")) {
    if (const auto allowed = Network::parse(text)) {
      network.allowed.push_back(*allowed);
    } else {
      config.reject("crawler.allowed_networks",
                    fmt::format("holds \"{}\", which is no network such as 10.0.0.0/8.", text));
    }
  }
  network.connect_to = trim(config.text("crawler.connect_to"));
  if (!network.connect_to.empty() && !is_ip_address(network.connect_to)) {
    config.reject("crawler.connect_to",
                  "must be an IP address. The ports are crawler.http_port and crawler.https_port.");
  }
  network.http_port = either(config, "crawler.http_port", stores, "parallec.http.port", 80, 65535);
  network.https_port = config.port("crawler.https_port", "443");
  return network;
}

crawl::Rules read_rules(Config& config) {
  crawl::Rules rules;
  const auto duration = [&config](std::string_view key, Duration& value) {
    value = config.milliseconds(key, value, 100ms, year);
  };
  const auto size = [&config](std::string_view key, std::size_t& value) {
    value = config.integer(key, static_cast<std::int64_t>(value), 1024, std::int64_t{2} << 30);
  };
  duration("crawler.expiry_min_ms", rules.expiry.least);
  duration("crawler.expiry_max_ms", rules.expiry.most);
  rules.expiry.least = std::min(rules.expiry.least, rules.expiry.most);
  duration("crawler.first_retry_ms", rules.expiry.first_retry);
  rules.last_good_age_max = adstxt::read_policy(config).age_max;
  duration("crawler.timeout_ms", rules.timeout);
  duration("crawler.sellers_timeout_ms", rules.sellers_timeout);
  size("crawler.file_size_max_bytes", rules.file_size_max);
  size("crawler.sellers_size_max_bytes", rules.sellers_size_max);
  rules.sellers_urls["google.com"] = "https://realtimebidding.google.com/sellers.json";
  for (const auto& [system, url] : config.properties("crawler.sellers_urls")) {
    rules.sellers_urls[adstxt::host_of(system)] = trim(url);
    if (http_client::Url::parse(trim(url))) continue;
    config.reject("crawler.sellers_urls",
                  fmt::format("must give {} an http or https URL without a login.", system));
  }
  return rules;
}

std::vector<StoreSpec> read_stores(Config& config, StoreSpec spec, bool is_written) {
  const std::string key = is_written ? "datastores.write" : "datastores.read";
  const std::string names = lower_case(spec.get(key));
  std::vector<StoreSpec> stores;
  spec.is_written = is_written;
  for (const std::string_view name : split(names, ',')) {
    spec.name = trim(name);
    if (spec.name.empty() || std::ranges::count(stores, spec.name, &StoreSpec::name) > 0) continue;
    try {
      stores.emplace_back(spec).make();
    } catch (const std::invalid_argument& mistake) {
      config.reject(key + ":", mistake.what());
    }
  }
  return stores;
}

}  // namespace

crawl::Properties read_store_properties(Config& config) {
  crawl::Properties properties = config.properties("crawler.stores");
  if (const std::string path = config.text("crawler.properties_file"); !path.empty()) {
    try {
      properties.merge(crawl::read_properties(read_file(path)));
    } catch (const std::runtime_error& failure) {
      config.reject("crawler.properties_file:", failure.what());
    }
  }
  return properties;
}

Settings Settings::read(Config& config) {
  Settings settings = read(config, read_store_properties(config));
  if (settings.read_stores.empty() && !settings.write_stores.empty()) {
    config.reject("datastores.read",
                  "is missing. Stores are given the records of listed domains only.");
  }
  return settings;
}

Settings Settings::read(Config& config, const crawl::Properties& stores) {
  const StoreSpec spec{.properties = stores};
  Settings settings{.network = read_network(config, spec), .rules = read_rules(config)};
  settings.parallelism =
      either(config, "crawler.parallelism", spec, "parallec.http.parallelism", 500, 20'000);
  settings.host_pause =
      config.milliseconds("crawler.host_pause_ms", settings.host_pause, 0ms, 1min);
  settings.pass_interval =
      config.milliseconds("crawler.pass_interval_ms", settings.pass_interval, 1s, year);
  settings.on_demand_per_second = config.integer("crawler.on_demand_per_second", 20, 0, 1000);
  if (config.choice("crawler.file", {"ads.txt", "app-ads.txt"}) == 1) {
    settings.listed_kind = adstxt::Kind::app_ads_txt;
  }
  settings.follows_systems = config.flag("crawler.all_sellers", false);
  settings.read_stores = crawler::read_stores(config, spec, false);
  settings.write_stores = crawler::read_stores(config, spec, true);
  return settings;
}

}  // namespace crosstalk::crawler
