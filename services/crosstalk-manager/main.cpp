#include "manager.hpp"

int main(int argc, char** argv) {
  using namespace crosstalk;
  return run_daemon<manager::Manager, manager::Settings>(
      argc, argv,
      {.name = "crosstalk-manager",
       .summary =
           "Turns MySQL rows into campaigns, keeps bidders in that state, and serves the API.",
       .http_port_key = "app.port",
       .http_port_fallback = "$CONTROL"});
}
