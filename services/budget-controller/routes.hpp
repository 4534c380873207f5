#pragma once

#include "http/router.hpp"
#include "keeper.hpp"

namespace crosstalk::controller {

// /entries books an entry, and /flush answers once all that is counted so far is in MySQL.
void add_routes(http::Router& routes, Keeper& keeper);

}  // namespace crosstalk::controller
