#include "consumer.hpp"

int main(int argc, char** argv) {
  using namespace crosstalk;
  return run_daemon<consumer::Consumer, consumer::Settings>(
      argc, argv,
      {.name = "impressions-consumer",
       .summary = "Reads wins from Kafka and has budget-controller count each of them once.",
       .http_port_key = "consumer.http_port",
       .http_port_fallback = "10700"});
}
