#pragma once

#include <map>
#include <string>

#include "core/backoff.hpp"
#include "fleet/bidder.hpp"
#include "fleet/campaign_list.hpp"

namespace crosstalk::fleet {

// Brings all bidders to the plan, for one tenure of the lease. It assumes nothing about them but
// the receipts in the memory. Call step() after each input, and at least ten times a second.
class Fleet {
 public:
  Fleet(const Surroundings& surroundings, std::string deadman_key, SteadyTime now);

  void on_status(const Status& status, SteadyTime now);
  void on_response(const protocol::Response& response, SteadyTime now);
  void on_pool(std::string_view json) { list_.on_pool(json); }
  // After the plan for it has changed.
  void review(const std::string& campaign);

  void step(SteadyTime now);

  // While it has one, the deadman key is left to run out.
  bool has_runaway() const;
  std::map<std::string, Bidder>& bidders() { return bidders_; }

 private:
  Bidder* find_or_admit(const std::string& name, SteadyTime now);
  void dismiss(const std::string& name);
  void publish_names();
  void call_roll(SteadyTime now);
  void forget_the_long_absent(SteadyTime now);
  void give_turns(SteadyTime now);

  Surroundings surroundings_;
  std::string deadman_key_;
  CampaignList list_;
  std::map<std::string, Bidder> bidders_;
  std::map<std::string, SteadyTime> absent_since_;  // By section of the memory.
  SteadyTime renew_deadman_at_;
  SteadyTime call_roll_at_;
  Backoff roll_call_period_{250ms, 30s};
};

}  // namespace crosstalk::fleet
