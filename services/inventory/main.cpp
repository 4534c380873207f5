#include "daemon/parts.hpp"
#include "gate.hpp"
#include "lookup.hpp"
#include "recrawler.hpp"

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
    const auto lookup_settings = LookupSettings::read(config);
    const auto crawler_settings = crawler::Settings::read(config);
    return [=](Host& host) {
      auto parts = std::make_unique<Parts>();
      auto& lookup = parts->add<Lookup>(host, lookup_settings);
      lookup.on_unknown(parts->add<Recrawler>(host, crawler_settings, lookup.directory()).want());
      parts->add<Gate>(host, gate_settings).check_sellers_with(lookup.seller_check());
      return parts;
    };
  });
}
