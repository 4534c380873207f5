#pragma once

#include "ad_group_keeper.hpp"
#include "http/router.hpp"

namespace crosstalk::controller {

// /budget, and all below it.
void add_ad_group_routes(http::Router& routes, Leadership& leadership, AdGroupKeeper& keeper);

}  // namespace crosstalk::controller
