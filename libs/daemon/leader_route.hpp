#pragma once

#include <functional>

#include "http/router.hpp"

namespace crosstalk {

// GET /leader, by which clients and load balancers tell a leader (200) from its standbys (503).
inline void add_leader_route(http::Router& routes, std::function<bool()> leads) {
  const auto answer = [leads = std::move(leads)](const http::Request&,
                                                 const http::Respond& respond) {
    respond(leads() ? http::Response{200, http::text_type, "LEADER\n"}
                    : http::Response{503, http::text_type, "STANDBY\n"});
  };
  routes.add("/leader", {Clearance::none, answer});
}

}  // namespace crosstalk
