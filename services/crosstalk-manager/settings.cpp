#include "settings.hpp"

#include <absl/strings/ascii.h>

#include "budget_link/client.hpp"
#include "daemon/address_list.hpp"
#include "daemon/bid_max.hpp"
#include "daemon/common_settings.hpp"
#include "protocol/context.hpp"

namespace crosstalk::manager {

std::string read_daemon_host(Config& config, const std::string& section) {
  return config.text(section + ".host", '$' + absl::AsciiStrToUpper(section) + "_HOST");
}

std::string read_daemon_url(Config& config, const std::string& section, std::string_view port) {
  std::string host = read_daemon_host(config, section);
  if (host.empty()) host = "localhost";
  const auto address = Address::parse(host, config.port(section + ".http_port", port));
  if (!address) {
    config.reject(section + ".host",
                  "is \"" + host + "\", but must be a host name or an IP address.");
  }
  return address.value_or(Address{}).text();
}

Settings Settings::read(Config& config) {
  const std::string name = config.text("rtbName", "crosstalk");
  const bool observe_only = config.flag("app.observe_only", false);
  Settings settings{
      .site = {.region = read_region(config), .owner = name, .bid_max = read_bid_max(config)},
      .database = mysql::Login::read(config),
      .store = protocol::StoreChannels::read(config),
      .controller = budget_link::read_addresses(config),
      // Bidders ignore a stop from any other sender.
      .sender = name.starts_with("crosstalk") ? name : "crosstalk-" + name,
      .deadman_key = config.text("app.deadmanswitch", protocol::default_deadman_key),
      .kafka = kafka::Settings::read(config),
      .reasons_topic = kafka::read_topic(config, "app.reasons_topic", "reasons"),
      .protected_campaigns = config.list("app.apiAcl"),
      .dump_file = config.text("app.dump_file", "crosstalk-dump.json"),
      .controller_url = budget_link::read_http_address(config),
      .inventory_url = read_daemon_url(config, "inventory", "10800"),
      .managers_url = text_of(read_address_list(config, "app.managers", "$MANAGERS",
                                                config.port("app.port", "$CONTROL"))),
      .writes_cost_columns = config.flag("app.write_cost_columns", false) && !observe_only,
      .observe_only = observe_only,
      .elk = elastic::Settings::read(config),
      .tls = TlsSettings::read(config)};
  settings.console = ConsoleSettings::read(config, settings);
  return settings;
}

}  // namespace crosstalk::manager
