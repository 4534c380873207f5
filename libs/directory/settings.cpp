#include "directory/settings.hpp"

#include <fmt/core.h>

#include "adstxt/host.hpp"
#include "core/text.hpp"

namespace crosstalk::adstxt {
namespace {

constexpr std::int64_t age_max_days_max = 36'500;

constexpr std::string_view usual_stores =
    "play.google.com, apps.apple.com, itunes.apple.com, amazon.com, roku.com, samsung.com, "
    "lgappstv.com, vizio.com, apps.microsoft.com, appgallery.huawei.com";

std::string domain_in(Config& config, std::string_view key, std::string_view value) {
  std::string host = host_of(value);
  if (root_of(host).empty()) {
    config.reject(key, fmt::format("holds \"{}\", which is not a domain name.", value));
  }
  return host;
}

}  // namespace

std::string read_folder(Config& config) {
  return config.required("adstxt.folder", "adstxt", "the folder that keeps what was crawled");
}

Policy read_policy(Config& config) {
  Policy policy;
  policy.age_max =
      std::chrono::days{config.integer("adstxt.age_max_days", 30, 1, age_max_days_max)};
  for (const std::string& store : config.list("adstxt.app_stores", usual_stores)) {
    policy.app_stores.push_back(domain_in(config, "adstxt.app_stores", store));
  }
  for (const auto& [name, system] : config.properties("adstxt.exchanges")) {
    policy.exchanges[lower_case(name)] = domain_in(config, "adstxt.exchanges", system);
  }
  return policy;
}

}  // namespace crosstalk::adstxt
