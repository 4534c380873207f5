#include "controller.hpp"

int main(int argc, char** argv) {
  using namespace crosstalk;
  return run_daemon<controller::Controller, controller::Settings>(
      argc, argv,
      {.name = "budget-controller",
       .summary = "Keeps the ledger of spend in MySQL, and decides which campaigns may spend.",
       .http_port_key = "controller.http_port",
       .http_port_fallback = "10600"});
}
