#pragma once

#include <deque>

#include "../settings.hpp"
#include "console/attention.hpp"
#include "core/backoff.hpp"
#include "daemon/daemon.hpp"
#include "errand.hpp"
#include "http_client/client.hpp"

namespace crosstalk::manager {

// Posts notices in order, each until it is taken or refused for good.
class Webhook {
 public:
  Webhook(Host& host, const Settings& settings);

  void send(const console::Notice& notice);

 private:
  void send_next();
  void count(const char* outcome);

  Metrics& metrics_;
  const std::string region_;
  const std::string target_;
  std::deque<std::string> waiting_;
  Backoff retry_{1s, 1min};
  Timer timer_;
  log::Outage outage_{"The webhook"};
  http_client::Client client_;
  Errand errand_;
};

}  // namespace crosstalk::manager
