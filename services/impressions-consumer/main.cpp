#include <malloc.h>

#include "consumer.hpp"

int main(int argc, char** argv) {
  using namespace crosstalk;
  // Each fetch has a buffer of its own, which the kernel would otherwise supply afresh.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
  return run_daemon<consumer::Consumer, consumer::Settings>(
      argc, argv,
      {.name = "impressions-consumer",
       .summary = "Reads wins from Kafka and has budget-controller count each of them once.",
       .http_port_key = "consumer.http_port",
       .http_port_fallback = "10700"});
}
