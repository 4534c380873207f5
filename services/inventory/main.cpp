#include "daemon/parts.hpp"
#include "gate.hpp"

int main(int argc, char** argv) {
  using namespace crosstalk;
  using namespace crosstalk::inventory;
  const Program program{
      .name = "inventory",
      .summary = "Answers whether an ad may be shown: by its budget, and by its seller.",
      .http_port_key = "inventory.http_port",
      .http_port_fallback = "10800"};
  return run_daemon(argc, argv, program, [](Config& config) -> StartService {
    const auto gate_settings = GateSettings::read(config);
    return [=](Host& host) {
      auto parts = std::make_unique<Parts>();
      parts->add<Gate>(host, gate_settings);
      return parts;
    };
  });
}
