#include "managers.hpp"

namespace crosstalk::controller {
namespace {

// The feed's time wobbles by the link's delay, which is no reason to send anything.
constexpr Duration renewal_step_min = 100ms;

}  // namespace

void Managers::receive(const std::string& peer, const budget_link::Header& header,
                       budget_link::FromManager body, const std::optional<Evidence>& evidence,
                       Now now) {
  Manager& manager = managers_.try_emplace(peer, budget_link::Conversation{now}).first->second;
  manager.heard_at = now.steady;
  budget_link::ToManager reply;
  if (manager.conversation.accept(header, now.steady)) {
    if (header.whole) manager.judge = {};
    for (CampaignTerms& terms : body.terms) manager.judge.set(std::move(terms));
    for (const std::string& campaign : body.removed) manager.judge.remove(campaign);
    for (const auto& [id, queries] : body.questions) {
      if (!evidence) break;
      auto& outlays = reply.answers.emplace_back(budget_link::Answer{id}).outlays;
      for (const budget::SpendQuery& query : queries) {
        outlays.push_back({evidence->observed.report(query, evidence->observed.periods(now.wall)),
                           evidence->observed.recent().rate(query, now.wall)});
      }
    }
  }
  tell(peer, manager, std::move(reply), true, evidence, now);
}

void Managers::judge(const budget::CampaignIds& touched, const std::optional<Evidence>& evidence,
                     Now now) {
  for (auto& [peer, manager] : managers_) {
    manager.judge.touch(touched);
    if (evidence) tell(peer, manager, {}, false, evidence, now);
  }
}

void Managers::judge_all_anew() {
  for (auto& [peer, manager] : managers_) manager.is_owed_all = true;
}

void Managers::forget_those_silent_since(SteadyTime time) {
  std::erase_if(managers_, [time](const auto& entry) { return entry.second.heard_at < time; });
}

void Managers::tell(const std::string& peer, Manager& manager, budget_link::ToManager body,
                    bool is_reply, const std::optional<Evidence>& evidence, Now now) {
  manager.is_owed_all |= manager.conversation.whole_is_due();
  if (evidence) {
    body.permits =
        manager.judge.review(evidence->book, now.wall, std::exchange(manager.is_owed_all, false));
    const bool renews = evidence->complete_at - renewal_step_min >= manager.renewed_to;
    if (!is_reply && !renews && body.permits.empty()) return;
    body.feed_age = now.steady - evidence->complete_at;
    manager.renewed_to = evidence->complete_at;
  }
  link_.send(peer,
             budget_link::encode({manager.conversation.next_header(now.steady), std::move(body)}));
}

}  // namespace crosstalk::controller
