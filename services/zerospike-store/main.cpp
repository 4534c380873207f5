#include <csignal>

#include "daemon/daemon.hpp"
#include "daemon/open_files.hpp"
#include "server.hpp"

int main(int argc, char** argv) {
  using namespace crosstalk;
  allow_many_files();             // Each bidder opens six connections.
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then a failed write, like a full disk.
  return run_daemon<store::Server, store::Settings>(
      argc, argv,
      {.name = "zerospike-store",
       .summary = "Relays and keeps the bidders' shared context, and holds the manager's lease.",
       .http_port_key = "store.http_port",
       .http_port_fallback = "6004"});
}
