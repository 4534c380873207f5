#pragma once

#include "http/router.hpp"
#include "keeper.hpp"

namespace crosstalk::controller {

// /entries books an entry, and /flush answers once all that is counted so far is in MySQL.
void add_routes(http::Router& routes, Leadership& leadership, Keeper& keeper);

// `release` gives the amount, or nothing while the controller is not judging.
void add_release_route(http::Router& routes, Leadership& leadership,
                       std::function<std::optional<Money>(const std::string& campaign)> release);

}  // namespace crosstalk::controller
