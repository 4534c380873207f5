#include "pipeline_watch.hpp"

#include <cmath>

#include "api/parse.hpp"
#include "core/text.hpp"
#include "daemon_client/daemon_client.hpp"

namespace crosstalk::manager {
namespace {

using api::Json;
using console::Severity;

constexpr Duration patience = 3s;
constexpr std::size_t body_size_max = std::size_t{4} << 20;
constexpr std::size_t series_max = 2000;
// Past this, campaigns near a limit have paused, and all others are about to.
constexpr double feed_age_max_s = 10;

std::map<std::string, double> series_in(std::string_view metrics) {
  constexpr std::string_view prefix = "crosstalk_";
  std::map<std::string, double> series;
  for (const std::string_view line : split(metrics, '\n')) {
    const std::size_t space = line.rfind(' ');
    if (!line.starts_with(prefix) || space == std::string_view::npos) continue;
    const auto value = parse_number<double>(line.substr(space + 1));
    if (value && series.size() < series_max) {
      series.emplace(line.substr(prefix.size(), space - prefix.size()), *value);
    }
  }
  return series;
}

}  // namespace

PipelineWatch::Probe::Probe(Host& host, const ConsoleSettings::Daemon& settings,
                            const TlsSettings& tls)
    : daemon{settings},
      is_expected{settings.is_expected},
      client{for_daemon(tls, {.url = settings.url,
                              .finds_leader = settings.name == "budget-controller",
                              .timeout = patience,
                              .body_size_max = body_size_max,
                              .password = host.access.password})},
      errand{host.loop} {}

PipelineWatch::Report PipelineWatch::Probe::ask(bool in_full) try {
  const std::string status = client.get("/status").body;
  const auto lines = split(trim(status), '\n');
  if (lines[0] != "OK" && lines[0] != "DEGRADED") return {"Something else answers at its address."};
  Report found{.problems = {lines.begin() + 1, lines.end()}};
  const http_client::Response metrics = client.get("/metrics");
  if (metrics.status == 401) found.problems.emplace_back("It refuses the manager's password.");
  found.series = series_in(metrics.body);
  if (!in_full) return found;
  for (const std::string& route : daemon.routes) {
    const auto [code, body] = client.get(route);
    if (const auto json = api::parse(body); json && code == 200)
      found.routes[route] = api::dump(*json);
  }
  return found;
} catch (const std::exception& failure) {
  return {failure.what()};
}

PipelineWatch::PipelineWatch(Host& host, const Settings& settings) : topics_{host.loop, settings} {
  for (const auto& daemon : settings.console.daemons)
    probes_.emplace_back(host, daemon, settings.tls);
}

void PipelineWatch::survey(SteadyTime now, bool in_full) {
  for (Probe& probe : probes_) {
    if (probe.errand.is_under_way()) continue;
    probe.errand.run([&probe, in_full] { return probe.ask(in_full); },
                     [&probe](Report report) {
                       probe.is_expected |= report.failure.empty();
                       probe.report = std::move(report);
                     });
  }
  std::optional<double> letters;
  for (const std::string outcome : {"malformed", "no_campaign", "no_price"}) {
    const auto count = sum_of("impressions-consumer", "wins_total{outcome=\"" + outcome);
    if (count) letters = letters.value_or(0) + *count;
  }
  topics_.survey_letters(now, letters.value_or(0));
  if (in_full) {
    topics_.survey_counts(
        now, sum_of("spend-aggregator", R"(windows_closed_total{job_name="counts")").value_or(0));
  }
}

void PipelineWatch::forget() {
  for (Probe& probe : probes_) probe.report.reset();
}

std::optional<double> PipelineWatch::sum_of(std::string_view daemon,
                                            std::string_view prefix) const {
  std::optional<double> sum;
  for (const Probe& probe : probes_) {
    if (probe.daemon.name != daemon || !probe.report) continue;
    for (const auto& [name, value] : probe.report->series) {
      if (name.starts_with(prefix)) sum = sum.value_or(0) + value;
    }
  }
  return sum;
}

std::optional<double> PipelineWatch::feed_age_s() const {
  const auto age = sum_of("budget-controller", "feed_age_seconds");
  return age && std::isfinite(*age) && *age >= 0 ? age : std::nullopt;
}

void PipelineWatch::add_concerns(std::vector<console::Concern>& concerns) const {
  for (const Probe& probe : probes_) {
    if (!probe.report || !probe.is_expected) continue;
    const std::string& name = probe.daemon.name;
    const auto add = [&](std::string text) {
      concerns.push_back({"daemon " + name, Severity::warning, std::move(text), "/pipeline"});
    };
    if (!probe.report->failure.empty()) add(name + " is not answering.");
    if (!probe.report->problems.empty()) add(name + ": " + probe.report->problems.front());
  }
  if (const auto age = feed_age_s(); age > feed_age_max_s) {
    concerns.push_back(
        {"stale-feed", Severity::critical,
         fmt::format("The count of wins is {:.0f} s behind, so campaigns are pausing.", *age),
         "/pipeline"});
  }
  if (const std::size_t count = topics_.letter_count(); count > 0) {
    concerns.push_back(
        {"dead-letters", Severity::warning,
         fmt::format("{} not be counted, so spend may be too low.",
                     count == 1 ? "A win could" : fmt::format("{} wins could", count)),
         "/pipeline"});
  }
}

Json PipelineWatch::describe() const {
  Json daemons = Json::array();
  for (const Probe& probe : probes_) {
    if (!probe.report) continue;
    Json routes = Json::object();
    for (const auto& [route, json] : probe.report->routes) routes[route] = api::verbatim(json);
    daemons.push_back({{"name", probe.daemon.name},
                       {"address", probe.daemon.url},
                       {"expected", probe.is_expected},
                       {"failure", probe.report->failure},
                       {"problems", probe.report->problems},
                       {"series", probe.report->series},
                       {"routes", std::move(routes)}});
  }
  return {{"daemons", std::move(daemons)},
          {"deadLetters", api::verbatim(topics_.letters())},
          {"counts", api::verbatim(topics_.counts())}};
}

}  // namespace crosstalk::manager
