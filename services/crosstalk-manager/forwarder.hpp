#pragma once

#include <list>

#include "daemon/daemon.hpp"
#include "http_client/client.hpp"
#include "settings.hpp"

namespace crosstalk::manager {

// Passes /budget on to budget-controller and /inventory and /adstxt to inventory, off the loop.
class Forwarder {
 public:
  Forwarder(Host& host, const Settings& settings);

 private:
  // One daemon, with threads of its own, so that its silence holds up no other.
  class Target {
   public:
    Target(Host& host, std::string name, const std::string& url);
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
    const http_client::Settings settings_;
    std::list<Lane> lanes_;
  };

  Target controller_;
  Target inventory_;
};

}  // namespace crosstalk::manager
