#include <csignal>

#include "daemon/open_files.hpp"
#include "service.hpp"

namespace crosstalk::logger {
namespace {

// Reads nothing else and serves nothing, so it can run beside a logger with the same settings.
void replay(Settings settings, const std::vector<std::string>& files) {
  settings.publishers.clear();
  for (Route& route : settings.routes) route.topics.clear();
  std::erase_if(settings.routes, [](const Route& route) { return route.kafka_only; });
  Metrics metrics;
  Logger logger{settings, metrics};
  for (const std::string& file : files) {
    const std::int64_t count = logger.replay(file);
    log::info("Replayed {} records of {}", count, file);
  }
  if (!logger.stop()) throw std::runtime_error{"An output did not get every record"};
}

}  // namespace
}  // namespace crosstalk::logger

int main(int argc, char** argv) {
  using namespace crosstalk;
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error like a full disk.
  allow_many_files();             // Four for each publisher.
  logger::Overrides overrides;
  logger::Settings settings;
  std::vector<std::string> replayed;
  const Program program{
      .name = "data-logger",
      .summary = "Routes events from Kafka and ZeroMQ to rotating files and other outputs.",
      .http_port_key = "logger.http_port",
      .http_port_fallback = "11000",
      .options = {{"-d,--log-dir", "In place of logger.directory", &overrides.directory},
                  {"-r,--rotation-interval", "In place of logger.rotation_interval, such as 15m",
                   &overrides.rotation_interval},
                  {"--replay", "Send these files through the outputs, and exit", &replayed}},
      .run_instead = [&] {
        if (!replayed.empty()) logger::replay(settings, replayed);
        return !replayed.empty();
      }};
  return run_daemon(argc, argv, program, [&](Config& config) -> StartService {
    settings = logger::Settings::read(config, overrides);
    return [&](Host& host) { return std::make_unique<logger::LoggerService>(host, settings); };
  });
}
