#include "console_settings.hpp"

#include "../settings.hpp"
#include "core/text.hpp"
#include "daemon/config.hpp"
#include "http_client/client.hpp"

namespace crosstalk::manager {
namespace {

void read_webhook(Config& config, ConsoleSettings& settings) try {
  const std::string url{trim(config.text("console.webhook_url"))};
  if (url.empty()) return;
  const std::size_t scheme = url.find("://");
  if (scheme == std::string::npos) throw std::invalid_argument{"no scheme"};
  const std::size_t path = std::min(url.find_first_of("/?", scheme + 3), url.size());
  settings.webhook_server = url.substr(0, path);
  settings.webhook_target = (url[path] == '/' ? "" : "/") + url.substr(path);
  const http_client::Client checked{{.url = settings.webhook_server}};
} catch (const std::invalid_argument&) {
  config.reject("console.webhook_url", "must be a URL such as https://hooks.example/path.");
}

}  // namespace

ConsoleSettings ConsoleSettings::read(Config& config, const Settings& manager) {
  const auto daemon = [&config](const char* name, const std::string& section, const char* port,
                                std::vector<std::string> routes) {
    return Daemon{name, read_daemon_url(config, section, port),
                  !read_daemon_host(config, section).empty(), std::move(routes)};
  };
  const std::string store =
      Address{manager.store.commands.address.host, config.port("store.http_port", "6004")}.text();
  ConsoleSettings settings{
      .daemons = {{"zerospike-store", store},
                  {"budget-controller", manager.controller_url, true},
                  daemon("impressions-consumer", "consumer", "10700", {"/uploads"}),
                  daemon("spend-aggregator", "aggregator", "10900", {"/windows/counts"}),
                  daemon("inventory", "inventory", "10800", {}),
                  daemon("data-logger", "logger", "11000", {"/outputs"})},
      .dead_letter_topic =
          kafka::read_topic(config, "consumer.dead_letter_topic", "wins-dead-letter"),
      .counts_topic = kafka::read_topic(config, "counts.output_topic", "output-topic")};
  read_webhook(config, settings);
  return settings;
}

}  // namespace crosstalk::manager
