#include "daemon/parts.hpp"

int main(int argc, char** argv) {
  using namespace crosstalk;
  const Program program{.name = "spend-aggregator",
                        .summary = "Sums spend in flight, and hourly counts, from Kafka.",
                        .http_port_key = "aggregator.http_port",
                        .http_port_fallback = "10900"};
  return run_daemon(argc, argv, program, [](Config&) -> StartService {
    return [](Host&) {
      auto parts = std::make_unique<Parts>();
      return parts;
    };
  });
}
