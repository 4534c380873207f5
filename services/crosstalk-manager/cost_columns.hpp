#pragma once

#include "budget_link/client.hpp"
#include "daemon/daemon.hpp"
#include "fleet/plan.hpp"
#include "mysql/background.hpp"

namespace crosstalk::manager {

// Copies the figures of GetValues# into the campaign manager's own columns, for its pages to show.
class CostColumns {
 public:
  CostColumns(Loop& loop, const mysql::Login& login, budget_link::Client& budgets,
              std::function<fleet::Campaigns()> campaigns);

 private:
  void ask();
  void ask_again(Duration delay);

  budget_link::Client& budgets_;
  std::function<fleet::Campaigns()> campaigns_;
  log::Outage outage_{"Writing the cost columns"};
  Timer timer_;
  mysql::Background database_;
};

}  // namespace crosstalk::manager
