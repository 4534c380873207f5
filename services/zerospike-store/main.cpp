#include <sys/resource.h>

#include <csignal>

#include "daemon/daemon.hpp"
#include "server.hpp"

namespace {

// Each bidder opens six connections, so the usual soft limit of 1,024 would cap the fleet.
void allow_many_connections() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace

int main(int argc, char** argv) {
  using namespace crosstalk;
  allow_many_connections();
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then a failed write, like a full disk.
  return run_daemon<store::Server, store::Settings>(
      argc, argv,
      {.name = "zerospike-store",
       .summary = "Relays and keeps the bidders' shared context, and holds the manager's lease.",
       .http_port_key = "store.http_port",
       .http_port_fallback = "6004"});
}
