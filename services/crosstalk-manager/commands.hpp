#pragma once

#include "api_route.hpp"
#include "budget_link/client.hpp"
#include "catalog.hpp"
#include "fleet/plan.hpp"

namespace crosstalk::manager {

// What API commands work on. All of it outlives them.
struct Parts {
  Catalog& catalog;
  fleet::Plan& plan;
  budget_link::Client& budgets;
};

void add_campaign_commands(ApiRoute& api, const Parts& parts);
void add_spend_commands(ApiRoute& api, const Parts& parts);

}  // namespace crosstalk::manager
