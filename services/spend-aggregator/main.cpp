#include "bid_watch.hpp"
#include "daemon/parts.hpp"
#include "stage.hpp"

int main(int argc, char** argv) {
  using namespace crosstalk;
  const Program program{.name = "spend-aggregator",
                        .summary = "Sums spend in flight, and hourly counts, from Kafka.",
                        .http_port_key = "aggregator.http_port",
                        .http_port_fallback = "10900"};
  return run_daemon(argc, argv, program, [](Config& config) -> StartService {
    return [bids = aggregator::BidWatch::Settings::read(config),
            spend = aggregator::read_spend_job(config),
            counts = aggregator::read_counts_job(config)](Host& host) {
      auto parts = std::make_unique<Parts>();
      if (bids.is_on) parts->add<aggregator::BidWatch>(host, bids);
      parts->add<aggregator::Stage>(host, spend);
      parts->add<aggregator::Stage>(host, counts);
      return parts;
    };
  });
}
