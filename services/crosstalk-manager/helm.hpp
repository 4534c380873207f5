#pragma once

#include <functional>
#include <string>

#include "budget_link/client.hpp"
#include "steering.hpp"

namespace crosstalk::manager {

// All that lies between the campaigns and the bidders: terms go to the controller, its permissions
// into the plan, and the plan to the steering.
class Helm {
 public:
  // `on_change` is told of each campaign whose standing or plan has changed.
  Helm(Host& host, const Settings& settings, const fleet::Plan::OnChange& on_change);

  void set_campaigns(fleet::Campaigns campaigns);

  fleet::Orders& orders() { return orders_; }
  fleet::Plan& plan() { return plan_; }
  budget_link::Client& budgets() { return budgets_; }
  MemoryKeeper& keeper() { return keeper_; }
  Steering& steering() { return steering_; }

 private:
  bool is_informed();

  bool has_campaigns_ = false;
  SteadyTime informed_by_ = SteadyTime::max();
  fleet::Memory memory_;
  fleet::Orders orders_{memory_};
  fleet::Plan plan_;
  budget_link::Client budgets_;
  MemoryKeeper keeper_;
  Steering steering_;
};

}  // namespace crosstalk::manager
