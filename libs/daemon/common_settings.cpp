#include "daemon/common_settings.hpp"

#include <absl/strings/ascii.h>

#include <array>

#include "core/text.hpp"

namespace crosstalk {
namespace {

constexpr std::size_t region_size_max = 32;

Access read_access(Config& config) {
  Access access{.password = config.text("password", "$PASSWORD"),
                .read_token = config.text("read_token", "$READ_TOKEN")};
  for (const std::string& text : config.list("trusted_networks", "$TRUSTED_NETWORKS")) {
    if (const auto network = Network::parse(text)) {
      access.trusted_networks.push_back(*network);
    } else {
      config.reject("trusted_networks",
                    fmt::format("has \"{}\", which is not a network such as 10.0.0.0/8.", text));
    }
  }
  return access;
}

log::Settings read_log(Config& config) {
  constexpr std::array levels{log::Level::info, log::Level::debug, log::Level::warn,
                              log::Level::warn, log::Level::error};
  return {
      .level = levels.at(config.choice("log.level", {"info", "debug", "warn", "warning", "error"})),
      .format = static_cast<log::Format>(config.choice("log.format", {"text", "json"})),
      .file = config.text("log.file")};
}

}  // namespace

CommonSettings CommonSettings::read(Config& config) {
  CommonSettings settings{.listen = read_listen_address(config, "listen", "$LISTEN"),
                          .access = read_access(config),
                          .log = read_log(config)};
  if (!is_loopback(settings.listen) && settings.access.password.empty()) {
    config.reject("listen", fmt::format("is {}, which other machines can reach, and there is no "
                                        "password. Set PASSWORD, or listen on 127.0.0.1.",
                                        settings.listen));
  }
  return settings;
}

std::string read_listen_address(Config& config, std::string_view key, std::string_view fallback) {
  std::string address = config.text(key, fallback);
  if (is_ip_address(address)) return address;
  if (address != "localhost") {
    config.reject(key, fmt::format("is \"{}\", but must be an IP address such as 127.0.0.1, or "
                                   "0.0.0.0 for all of this machine's.",
                                   address));
  }
  return "127.0.0.1";
}

std::string read_region(Config& config) {
  std::string region{trim(
      config.required("region", "$REGION", "the region whose campaigns run here, such as US"))};
  if (region.size() > region_size_max || region.find(',') != std::string::npos) {
    config.reject("region", fmt::format("is \"{}\", but must be one name of at most {} bytes.",
                                        region, region_size_max));
  }
  // It is a key in our tables, where "us" and "US" must not be two regions.
  absl::AsciiStrToUpper(&region);
  return region;
}

}  // namespace crosstalk
