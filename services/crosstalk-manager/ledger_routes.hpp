#pragma once

#include "daemon/daemon.hpp"
#include "http_client/client.hpp"
#include "mysql/pool.hpp"
#include "settings.hpp"

namespace crosstalk::manager {

// /report, and /entries, which is passed on to the controller. All the work is done off the loop.
class LedgerRoutes {
 public:
  LedgerRoutes(Host& host, const Settings& settings);

 private:
  using Work = http::Response (LedgerRoutes::*)(const http::Request&, mysql::Connection&) const;

  void run(Work work, const http::Request& request, const http::Respond& respond);
  http::Response report(const http::Request& request, mysql::Connection& connection) const;
  http::Response enter(const http::Request& request, mysql::Connection& connection) const;
  bool flush_controller() const;

  const http_client::Settings controller_;
  const std::vector<std::string> protected_campaigns_;
  int under_way_ = 0;
  Timer tidying_;
  mysql::Pool pool_;
};

}  // namespace crosstalk::manager
