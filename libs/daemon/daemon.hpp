#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "access/access.hpp"
#include "daemon/arguments.hpp"
#include "daemon/common_settings.hpp"
#include "daemon/config.hpp"
#include "daemon/metrics.hpp"
#include "http/router.hpp"
#include "log/log.hpp"
#include "loop/loop.hpp"

namespace crosstalk {

// What a daemon runs on. All of it outlives the service.
struct Host {
  Loop& loop;
  Metrics& metrics;
  http::Router& routes;
  const Access& access;
  std::string listen;  // The IP address for listeners that take the password.
};

// A daemon's own part. It is made, called and destroyed on the loop's thread.
class Service {
 public:
  virtual ~Service() = default;

  // What keeps it from doing its job now; with none, it is ready. Anybody can read these.
  virtual std::vector<std::string> problems() const = 0;

  // On SIGTERM, once /ready has turned false: finish what is under way, then call `done`. The
  // daemon ends after 10 s without it.
  virtual void drain(const Task& done) { done(); }
};

struct Program {
  std::string name;
  std::string summary;
  std::string http_port_key;
  std::string http_port_fallback;
  std::vector<Option> options;
  // Runs once the settings are read. If it gives true, it has done the job and nothing is served.
  std::function<bool()> run_instead;
};

using StartService = std::function<std::unique_ptr<Service>(Host&)>;

// All of main(): arguments, configuration, logging, /status, /ready, /metrics and signals.
// `configure` only reads settings. What it returns may throw, to end start-up with that message.
int run_daemon(int argc, char** argv, const Program& program,
               const std::function<StartService(Config&)>& configure);

// For a service made from (Host&, Settings), whose settings come from Settings::read(Config&).
template <typename ServiceType, typename Settings>
int run_daemon(int argc, char** argv, const Program& program) {
  return run_daemon(argc, argv, program, [](Config& config) -> StartService {
    return [settings = Settings::read(config)](Host& host) {
      return std::make_unique<ServiceType>(host, settings);
    };
  });
}

}  // namespace crosstalk
