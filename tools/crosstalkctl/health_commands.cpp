// `health`: the health check of a container.
#include "commands.hpp"
#include "daemon/common_settings.hpp"
#include "replies.hpp"

namespace crosstalk::ctl {
namespace {

// Each daemon's HTTP port: its setting, and the default.
const std::map<std::string, std::pair<const char*, const char*>> http_ports{
    {"budget-controller", {"controller.http_port", "10600"}},
    {"crosstalk-manager", {"app.port", "$CONTROL"}},
    {"data-logger", {"logger.http_port", "11000"}},
    {"impressions-consumer", {"consumer.http_port", "10700"}},
    {"inventory", {"inventory.http_port", "10800"}},
    {"spend-aggregator", {"aggregator.http_port", "10900"}},
    {"zerospike-store", {"store.http_port", "6004"}},
};

// A daemon that only waits for another is alive. Docker defines no status but 0 and 1.
Exit health(Context& context) {
  context.set_default_timeout(5s);
  Config& config = context.config();
  const auto& [key, fallback] = http_ports.at(context.text("DAEMON"));
  const Address address{reachable_host(read_listen_address(config, "listen", "$LISTEN")),
                        config.port(key, fallback)};
  context.check_config();
  http_client::Client client{{.url = address.text(), .timeout = context.timeout()}};
  std::string status;
  try {
    status = body_of(client.get("/status"), client.url());
  } catch (const http_client::Error& failure) {
    throw Stop{Exit::failed, failure.what()};
  }
  const std::vector<std::string> problems = problems_in(status);
  context.print({{"ready", problems.empty()}, {"problems", problems}}, status);
  return problems.empty() || !context.has("--ready") ? Exit::ok : Exit::failed;
}

}  // namespace

Commands health_commands() {
  std::vector<std::string> daemons;
  daemons.reserve(http_ports.size());
  for (const auto& [name, port] : http_ports) daemons.push_back(name);
  return {{"health",
           "Ask a daemon on this machine whether it is alive",
           {{"DAEMON", "Which one", Option::value, true, daemons},
            {"--ready", "Also fail while it cannot do its job", Option::flag}},
           health}};
}

}  // namespace crosstalk::ctl
