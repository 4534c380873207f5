#include "forwarder.hpp"

#include <algorithm>

#include "daemon_client/daemon_client.hpp"

namespace crosstalk::manager {
namespace {

constexpr std::size_t lanes_max = 16;
constexpr Duration patience = 10s;
constexpr Duration leader_patience = 60s;
constexpr std::string_view passed_on = "via=standby";

}  // namespace

Forwarder::Forwarder(Host& host, const Settings& settings)
    : controller_{host, "budget-controller",
                  for_daemon(
                      settings.tls,
                      {.url = settings.controller_url, .finds_leader = true, .timeout = patience})},
      inventory_{host, "inventory",
                 for_daemon(settings.tls, {.url = settings.inventory_url, .timeout = patience})} {
  if (!settings.managers_url.empty()) {
    leader_.emplace(host, "The leading manager",
                    for_manager(settings.tls, {.url = settings.managers_url,
                                               .finds_leader = true,
                                               .timeout = leader_patience}));
  }
  const auto to = [observes = settings.observe_only](Target& target) -> http::Handler {
    return [observes, &target](const http::Request& request, const http::Respond& respond) {
      if (!observes || request.method == "GET") return target.forward(request, respond);
      respond(http::refusal(409, "This manager only observes, and changes nothing"));
    };
  };
  host.routes.add_tree("/budget", {Clearance::full, to(controller_)});
  host.routes.add_tree("/inventory", {Clearance::full, to(inventory_)});
  host.routes.add_tree("/adstxt",
                       {Clearance::full, std::bind_front(&Target::forward, &inventory_)});
  for (const char* gate : {"/inventory", "/inventory/", "/inventory/batch"}) {
    host.routes.add(gate, {Clearance::read, to(inventory_)});
  }
}

bool Forwarder::pass_to_leader(const http::Request& request, const http::Respond& respond) {
  // While none leads, it would go round in circles.
  if (!leader_ || request.query == passed_on) return false;
  http::Request passed = request;
  passed.query = passed_on;
  leader_->forward(passed, respond);
  return true;
}

Forwarder::Target::Target(Host& host, std::string name, http_client::Settings settings)
    : loop_{host.loop}, name_{std::move(name)}, settings_{std::move(settings)} {
  settings_.password = host.access.password;
}

// The server's limit on connections bounds what waits here.
void Forwarder::Target::forward(const http::Request& request, const http::Respond& respond) {
  auto lane = std::ranges::min_element(lanes_, {}, &Lane::pending);
  if (lanes_.size() < lanes_max && (lanes_.empty() || lane->pending > 0)) {
    lane = lanes_.emplace(lanes_.end(), settings_);
  }
  ++lane->pending;
  const SteadyTime deadline = read_clocks().steady + settings_.timeout;
  lane->worker.post([this, lane, deadline, request, answer = respond]() mutable {
    // Its sender has most likely given up, and would never learn what it had reserved.
    http::Response response = read_clocks().steady > deadline
                                  ? http::refusal(503, name_ + " is not answering")
                                  : ask(lane->client, request);
    loop_.post([lane, answer = std::move(answer), response = std::move(response)] {
      --lane->pending;
      answer(response);
    });
  });
}

http::Response Forwarder::Target::ask(http_client::Client& client,
                                      const http::Request& request) const try {
  const std::string target = request.path + (request.query.empty() ? "" : '?' + request.query);
  auto [status, body] =
      client.send(request.method == "HEAD" ? "GET" : request.method, target, request.body);
  if (status == 401) return http::refusal(503, name_ + " refuses the manager's password");
  const bool is_json = client.header("Content-Type").starts_with("application/json");
  return {status, is_json ? http::json_type : http::text_type, std::move(body)};
} catch (const http_client::Error& failure) {
  return http::refusal(503, fmt::format("{} is not answering: {}", name_, failure.what()));
}

}  // namespace crosstalk::manager
