#pragma once

#include <list>
#include <optional>

#include "daemon/daemon.hpp"
#include "http_client/client.hpp"
#include "settings.hpp"

namespace crosstalk::manager {

// Passes /budget on to budget-controller and /inventory and /adstxt to inventory, off the loop.
class Forwarder {
 public:
  Forwarder(Host& host, const Settings& settings);

  // For a standby. False if it has to answer by itself.
  bool pass_to_leader(const http::Request& request, const http::Respond& respond);

 private:
  // One daemon, with threads of its own, so that its silence holds up no other.
  class Target {
   public:
    Target(Host& host, std::string name, http_client::Settings settings);
    void forward(const http::Request& request, const http::Respond& respond);

   private:
    struct Lane {
      explicit Lane(const http_client::Settings& settings) : client{settings} {}

      int pending = 0;
      http_client::Client client;
      Worker worker;
    };

    http::Response ask(http_client::Client& client, const http::Request& request) const;

    Loop& loop_;
    const std::string name_;
    http_client::Settings settings_;
    std::list<Lane> lanes_;
  };

  Target controller_;
  Target inventory_;
  std::optional<Target> leader_;
};

}  // namespace crosstalk::manager
