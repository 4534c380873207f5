#pragma once

#include <map>

#include "../settings.hpp"
#include "errand.hpp"
#include "http_client/client.hpp"
#include "shared_board.hpp"

namespace crosstalk::manager {

// Keeps the board of ad groups up to date, from the controller's /budget.
class GroupWatch {
 public:
  GroupWatch(Host& host, const Settings& settings, Viewers& viewers);

  // Does nothing if the last was too recent for the number of groups.
  void survey(SteadyTime now);

  SharedBoard& board() { return board_; }
  // Why the last survey failed, if it did.
  const std::string& failure() const { return failure_; }

 private:
  struct Account {
    std::string id;
    console::Description description;
    budget::Outlay outlay;
  };
  struct Reading {
    std::vector<Account> accounts;
    std::vector<std::string> gone;
    std::string failure;
  };

  Reading read();
  void apply_some();

  Loop& loop_;
  SharedBoard board_;
  std::string failure_;
  std::vector<Account> unapplied_;
  SteadyTime due_at_;
  // Only the errand uses these two.
  http_client::Client controller_;
  std::map<std::string, WallTime> full_at_;  // For every group: when it last had no room.
  Errand errand_;
};

}  // namespace crosstalk::manager
