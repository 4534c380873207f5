#pragma once

#include <string>
#include <vector>

#include "campaign/compile.hpp"
#include "core/address.hpp"
#include "daemon/tls_settings.hpp"
#include "elastic/settings.hpp"
#include "kafka/settings.hpp"
#include "mysql/login.hpp"
#include "protocol/channel.hpp"
#include "web/console_settings.hpp"

namespace crosstalk::manager {

struct Settings {
  campaign::Site site;
  mysql::Login database;
  protocol::StoreChannels store;
  std::vector<Address> controller;
  std::string sender;  // The `from` of commands.
  std::string deadman_key;
  kafka::Settings kafka;
  std::string reasons_topic;
  std::vector<std::string> protected_campaigns;  // The API may not change their money.
  std::string dump_file;
  std::string controller_url;
  std::string inventory_url;
  std::string managers_url;  // Where a standby finds the leader. Empty if it passes nothing on.
  bool writes_cost_columns = false;
  bool observe_only = false;  // Beside another manager, without touching the store or a bidder.
  elastic::Settings elk;
  ConsoleSettings console;
  TlsSettings tls;

  static Settings read(Config& config);
};

// `section`.host or $SECTION_HOST. Empty if neither is set.
std::string read_daemon_host(Config& config, const std::string& section);

// "host:port", from `section`.host and `section`.http_port.
std::string read_daemon_url(Config& config, const std::string& section, std::string_view port);

}  // namespace crosstalk::manager
