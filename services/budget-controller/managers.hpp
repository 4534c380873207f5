#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "budget/judge.hpp"
#include "budget_link/messages.hpp"
#include "peers.hpp"
#include "zeromq/link.hpp"

namespace crosstalk::controller {

// What budgets are judged by, once the ledger is read and every partition has caught up.
struct Evidence : budget::Evidence {
  const budget::Book& observed = book;  // For people: without any estimate of unseen spend.
  bool has_gap = false;                 // Spend is missing, so nothing may run.
};

// The connected managers, standbys too. Each is judged by its own terms.
class Managers {
 public:
  // `on_due` should call judge(): a burst or a pause is at its end.
  Managers(Loop& loop, zeromq::LinkServer& link, const budget::Policy& policy, Task on_due)
      : link_{link}, policy_{policy}, on_due_{std::move(on_due)}, next_review_{loop} {}

  void receive(const std::string& peer, const budget_link::Header& header,
               budget_link::FromManager body, const std::optional<Evidence>& evidence, Now now);

  // Tells each manager of the permits that have changed, or that a fresher feed renews.
  void judge(const budget::CampaignIds& touched, const std::optional<Evidence>& evidence, Now now);
  // These campaigns are judged next time, however far they are from their limits.
  void disturb(const budget::CampaignIds& campaigns);
  // After the book has been replaced.
  void judge_all_anew();
  void forget_those_silent_since(SteadyTime time);

  template <typename Visit>
  void for_each_terms(Visit visit) const {
    for (const auto& [peer, manager] : managers_) manager.judge.for_each_terms(visit);
  }

 private:
  struct Manager {
    budget_link::Conversation conversation;
    budget::Judge judge;
    SteadyTime heard_at;
    bool is_owed_all = true;
    bool leads = false;
    bool was_told_of_gap = false;
    bool renewal_was_short = false;
    std::optional<SteadyTime> renewed_to;
  };

  void tell(const std::string& peer, Manager& manager, budget_link::ToManager body, bool is_reply,
            const std::optional<Evidence>& evidence, Now now);

  void schedule_review(SteadyTime now);

  zeromq::LinkServer& link_;
  budget::Policy policy_;
  Task on_due_;
  Timer next_review_;
  std::optional<SteadyTime> review_at_;
  std::map<std::string, Manager> managers_;
};

}  // namespace crosstalk::controller
