#include "daemon/daemon.hpp"

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "daemon/asked_settings.hpp"
#include "daemon/config_file.hpp"
#include "daemon/tls_settings.hpp"
#include "http/server.hpp"

namespace crosstalk {
namespace {

constexpr Duration drain_time_max = 10s;

using Certificate = std::optional<http::Certificate>;

Certificate read_certificate(Config& config) try {
  const TlsSettings tls = TlsSettings::read(config);
  if (tls.certificate_file.empty()) return std::nullopt;
  return http::Certificate{tls.certificate_file, tls.key_file};
} catch (const std::runtime_error& failure) {
  config.reject("tls", fmt::format("cannot be served: {}.", failure.what()));
  return std::nullopt;
}

class Daemon {
 public:
  Daemon(const CommonSettings& settings, std::uint16_t http_port, const Certificate& certificate,
         const StartService& start)
      : serves_tls_{certificate.has_value()},
        routes_{settings.access},
        host_{loop_, metrics_, routes_, settings.access, settings.listen},
        server_{loop_,
                {settings.listen, http_port},
                std::bind_front(&Daemon::handle, this),
                https_with(certificate)} {
    loop_.on_termination([this] { drain(); });
    metrics_.gauge("build_info", "Always 1.", {{"version", CROSSTALK_VERSION}}).Set(1);
    // /status stays 200: a supervisor that restarted us for MySQL's absence would only do harm.
    serve("/status", Clearance::none, [this] { return health(200); });
    serve("/ready", Clearance::none, [this] { return health(503); });
    serve("/metrics", Clearance::read, [this] {
      metrics_.gauge("ready", "1 while /ready answers 200.").Set(problems().empty() ? 1 : 0);
      return http::Response{.content_type = "text/plain;version=0.0.4", .body = metrics_.text()};
    });
    service_ = start(host_);
  }

  void run() { loop_.run(); }

 private:
  // Health checks hold no secret, and so need no authority or host name.
  std::optional<http::Https> https_with(const Certificate& certificate) const {
    if (!certificate) return std::nullopt;
    return http::Https{*certificate, [this](const http::Request& request, const auto& respond) {
                         const std::string& path = request.path;
                         if (path == "/status" || path == "/ready" || path == "/leader")
                           return handle(request, respond);
                         respond(http::refusal(400, "This port serves TLS. Use https://"));
                       }};
  }

  void handle(const http::Request& request, const http::Respond& respond) const {
    // Whoever is on the way can forge such a page, even under our own host name.
    if (serves_tls_ && request.origin.starts_with("http://")) {
      return respond(http::refusal(403, "Requests from web pages without TLS are refused"));
    }
    routes_.handle(request, [respond, open = open_requests_](http::Response response) {
      respond(std::move(response));
    });
  }

  void serve(const std::string& path, Clearance needs, std::function<http::Response()> answer) {
    routes_.add(path, {needs, [answer = std::move(answer)](const http::Request&,
                                                           const http::Respond& respond) {
                         respond(answer());
                       }});
  }

  std::vector<std::string> problems() const {
    return draining_ ? std::vector<std::string>{"Shutting down."} : service_->problems();
  }

  http::Response health(int status_if_unwell) const {
    const std::vector<std::string> found = problems();
    std::string body = found.empty() ? "OK\n" : "DEGRADED\n";
    for (const std::string& problem : found) body += problem + '\n';
    return {found.empty() ? 200 : status_if_unwell, http::text_type, std::move(body)};
  }

  void drain() {
    if (std::exchange(draining_, true)) return;
    log::info("Shutting down");
    drain_deadline_.after(drain_time_max, [this] {
      log::warn("Work was still under way after {} ms", drain_time_max.count());
      loop_.stop();
    });
    service_->drain([this] { service_drained_ = true; });
    drain_check_.every(10ms, [this] {
      if (service_drained_ && open_requests_.use_count() == 1) loop_.stop();
    });
  }

  bool serves_tls_;
  // Before the loop, so that it goes later: its unfinished tasks may still hold series.
  Metrics metrics_;
  Loop loop_;
  http::Router routes_;
  Host host_;
  http::Server server_;
  Timer drain_deadline_{loop_};
  Timer drain_check_{loop_};
  std::shared_ptr<void> open_requests_ = std::make_shared<bool>();  // Each one holds a copy.
  bool draining_ = false;
  bool service_drained_ = false;
  std::unique_ptr<Service> service_;
};

}  // namespace

int run_daemon(int argc, char** argv, const Program& program,
               const std::function<StartService(Config&)>& configure) {
  const auto arguments =
      Arguments::parse(argc, argv, program.name, program.summary, program.options);
  if (arguments.exit_status) return *arguments.exit_status;
  bool logs_to_file = false;
  try {
    Config config = open_config(arguments.config_file);
    const AskedSettings asked;
    const auto settings = CommonSettings::read(config);
    const std::uint16_t port = config.port(program.http_port_key, program.http_port_fallback);
    const Certificate certificate = read_certificate(config);
    const StartService start = configure(config);
    if (std::count(argv, argv + argc, std::string_view{"--defaults"}) > 0) {
      for (const auto& [key, fallback] : asked.defaults()) fmt::print("{}={}\n", key, fallback);
      return 0;
    }
    asked.reject_misspellings(config);
    for (const std::string& problem : config.problems()) fmt::print(stderr, "{}\n", problem);
    if (!config.problems().empty()) return 1;
    if (arguments.check) {
      fmt::print("{}: the settings are valid.\n", program.name);
      return 0;
    }

    log::start(program.name, settings.log);
    logs_to_file = !settings.log.file.empty();
    std::signal(SIGPIPE, SIG_IGN);
    if (program.run_instead && program.run_instead()) return 0;
    Daemon daemon{settings, port, certificate, start};
    log::info("Version {} serves {} on {}", CROSSTALK_VERSION, certificate ? "HTTPS" : "HTTP",
              Address{settings.listen, port}.text());
    daemon.run();
    return 0;
  } catch (const std::exception& failure) {
    if (logs_to_file) log::error("{}", failure.what());
    fmt::print(stderr, "{}: {}\n", program.name, failure.what());
    return 1;
  }
}

}  // namespace crosstalk
