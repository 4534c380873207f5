#include "settings.hpp"

#include "budget_link/client.hpp"
#include "daemon/bid_max.hpp"
#include "daemon/common_settings.hpp"
#include "protocol/context.hpp"

namespace crosstalk::manager {
namespace {

std::string read_inventory_url(Config& config) {
  const std::string host = config.text("inventory.host", "localhost");
  const auto address = Address::parse(host, config.port("inventory.http_port", "10800"));
  if (!address) {
    config.reject("inventory.host",
                  "is \"" + host + "\", but must be a host name or an IP address.");
  }
  return address.value_or(Address{}).text();
}

}  // namespace

Settings Settings::read(Config& config) {
  const std::string name = config.text("rtbName", "crosstalk");
  const bool observe_only = config.flag("app.observe_only", false);
  return {.site = {.region = read_region(config), .owner = name, .bid_max = read_bid_max(config)},
          .database = mysql::Login::read(config),
          .store = protocol::StoreChannels::read(config),
          .controller = budget_link::read_address(config),
          // Bidders ignore a stop from any other sender.
          .sender = name.starts_with("crosstalk") ? name : "crosstalk-" + name,
          .deadman_key = config.text("app.deadmanswitch", protocol::default_deadman_key),
          .kafka = kafka::Settings::read(config),
          .reasons_topic = kafka::read_topic(config, "app.reasons_topic", "reasons"),
          .protected_campaigns = config.list("app.apiAcl"),
          .dump_file = config.text("app.dump_file", "crosstalk-dump.json"),
          .controller_url = budget_link::read_http_address(config),
          .inventory_url = read_inventory_url(config),
          .writes_cost_columns = config.flag("app.write_cost_columns", false) && !observe_only,
          .observe_only = observe_only,
          .elk = elastic::Settings::read(config)};
}

}  // namespace crosstalk::manager
