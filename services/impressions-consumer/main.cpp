#include <malloc.h>

#include "consumers.hpp"

int main(int argc, char** argv) {
  using namespace crosstalk;
  // Each fetch has a buffer of its own, which the kernel would otherwise supply afresh.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
  return run_daemon<consumer::Consumers, consumer::Settings>(
      argc, argv,
      {.name = "impressions-consumer",
       .summary = "Has budget-controller count each win, pixel and click in Kafka once.",
       .http_port_key = "consumer.http_port",
       .http_port_fallback = "10700"});
}
