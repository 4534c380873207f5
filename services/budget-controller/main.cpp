#include "controller.hpp"
#include "polling_controller.hpp"

int main(int argc, char** argv) {
  using namespace crosstalk;
  using namespace crosstalk::controller;
  const Program program{
      .name = "budget-controller",
      .summary = "Keeps the ledger of spend in MySQL, and decides which campaigns may spend.",
      .http_port_key = "controller.http_port",
      .http_port_fallback = "10600"};
  return run_daemon(argc, argv, program, [](Config& config) -> StartService {
    return [settings = Settings::read(config)](Host& host) -> std::unique_ptr<Service> {
      if (settings.polling.is_on) return std::make_unique<PollingController>(host, settings);
      return std::make_unique<Controller>(host, settings);
    };
  });
}
