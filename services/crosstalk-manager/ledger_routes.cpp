#include "ledger_routes.hpp"

#include <malloc.h>

#include <algorithm>

#include "daemon_client/daemon_client.hpp"
#include "entries/entry.hpp"
#include "report_reader.hpp"

namespace crosstalk::manager {
namespace {

constexpr int under_way_max = 16;
constexpr Duration database_patience = 60s;
constexpr Duration flush_patience = 2s;
constexpr Duration tidying_delay = 2s;
constexpr int returned_block_size_min = 1 << 20;

}  // namespace

LedgerRoutes::LedgerRoutes(Host& host, const Settings& settings)
    : controller_{for_daemon(settings.tls, {.url = settings.controller_url,
                                            .finds_leader = true,
                                            .password = host.access.password})},
      protected_campaigns_{settings.protected_campaigns},
      tidying_{host.loop},
      pool_{host.loop, settings.database, database_patience} {
  // Left to itself, malloc raises this after a long report, and each thread then keeps that memory.
  mallopt(M_MMAP_THRESHOLD, returned_block_size_min);
  host.routes.add("/report",
                  {.handler = std::bind_front(&LedgerRoutes::run, this, &LedgerRoutes::report)});
  if (settings.observe_only) {
    host.routes.add("/entries", {.handler = [](const auto& /*request*/, const auto& respond) {
                      respond(http::refusal(409, "This manager only observes, and books nothing"));
                    }});
    return;
  }
  host.routes.add("/entries",
                  {.handler = std::bind_front(&LedgerRoutes::run, this, &LedgerRoutes::enter)});
}

void LedgerRoutes::run(Work work, const http::Request& request, const http::Respond& respond) {
  if (under_way_ >= under_way_max)
    return respond(http::refusal(503, "Too many reports are under way"));
  ++under_way_;
  const auto response = std::make_shared<http::Response>();
  pool_.run([this, work, request, response](
                mysql::Connection& connection) { *response = (this->*work)(request, connection); },
            [this, respond, response](const mysql::Background::Fault& fault) {
              --under_way_;
              respond(fault ? http::refusal(503, *fault) : std::move(*response));
              tidying_.after(tidying_delay, [this] {
                pool_.run([](auto& /*unused*/) { malloc_trim(0); }, [](const auto& /*none*/) {});
              });
            });
}

http::Response LedgerRoutes::report(const http::Request& request,
                                    mysql::Connection& connection) const try {
  // A filter in a body would otherwise be ignored, and everybody's figures given.
  if (!request.body.empty()) return http::refusal(400, "A report's parameters belong in the URL");
  const auto query = reports::Query::parse(request.query, read_clocks().wall);
  const bool is_current = flush_controller();
  const reports::Report report = read_report(connection, query);
  return {.content_type = query.as_csv ? "text/csv;charset=utf-8" : http::json_type,
          .body = query.as_csv ? report.csv() : report.json(is_current),
          .headers = {{"Crosstalk-Current", is_current ? "true" : "false"}}};
} catch (const reports::Refusal& refusal) {
  return http::refusal(400, refusal.what());
}

http::Response LedgerRoutes::enter(const http::Request& request,
                                   mysql::Connection& /*connection*/) const try {
  if (request.method != "POST") return http::refusal(405, "Use POST");
  entries::Entry entry = entries::parse(request.body, read_clocks().wall);
  for (const wins::Line& line : entry.lines) {
    if (std::ranges::count(protected_campaigns_, line.key.campaign) == 0) continue;
    return http::refusal(400, fmt::format("app.apiAcl protects campaign {}", line.key.campaign));
  }
  entry.caller += '@' + request.peer;
  auto [status, body] = http_client::Client{controller_}.post("/entries", to_json(entry));
  if (status == 401) return http::refusal(503, "budget-controller refuses the manager's password");
  return {.status = status, .body = std::move(body)};
} catch (const entries::Invalid& fault) {
  return http::refusal(400, fault.what());
}

// GetValues# answers from the controller's memory, which is ahead of MySQL.
bool LedgerRoutes::flush_controller() const try {
  http_client::Settings settings = controller_;
  settings.timeout = flush_patience;
  thread_local http_client::Client client{settings};
  return client.post("/flush", "").status == 200;
} catch (const http_client::Error&) {
  return false;
}

}  // namespace crosstalk::manager
