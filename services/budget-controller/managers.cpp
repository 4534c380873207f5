#include "managers.hpp"

namespace crosstalk::controller {
namespace {

// The feed's time wobbles by the link's delay, which is no reason to send anything.
constexpr Duration renewal_step_min = 100ms;

void withhold(std::vector<budget::Permit>& permits) {
  for (budget::Permit& permit : permits) {
    budget::Verdict& verdict = permit.standing.campaign;
    if (verdict.reason == budget::Reason::run) verdict = {budget::Reason::spend_unknown};
  }
}

}  // namespace

void Managers::receive(const std::string& peer, const budget_link::Header& header,
                       budget_link::FromManager body, const std::optional<Evidence>& evidence,
                       Now now) {
  Manager& manager =
      managers_.try_emplace(peer, budget_link::Conversation{now}, budget::Judge{policy_})
          .first->second;
  manager.heard_at = now.steady;
  manager.leads = body.leads;
  budget_link::ToManager reply;
  if (manager.conversation.accept(header, now.steady)) {
    if (header.whole) manager.judge = budget::Judge{policy_};
    for (CampaignTerms& terms : body.terms) manager.judge.set(std::move(terms));
    for (const std::string& campaign : body.removed) manager.judge.remove(campaign);
    for (const auto& [id, queries] : body.questions) {
      if (!evidence) break;
      auto& outlays = reply.answers.emplace_back(budget_link::Answer{id}).outlays;
      for (const budget::SpendQuery& query : queries) {
        outlays.push_back({evidence->observed.report(query, evidence->observed.periods(now.wall)),
                           evidence->observed.recent().rate(query, now.wall),
                           manager.judge.forecast(query, *evidence, now)});
      }
    }
  }
  tell(peer, manager, std::move(reply), true, evidence, now);
  if (evidence) schedule_review(now.steady);
}

void Managers::judge(const budget::CampaignIds& touched, const std::optional<Evidence>& evidence,
                     Now now) {
  for (auto& [peer, manager] : managers_) {
    manager.judge.touch(touched);
    if (evidence) tell(peer, manager, {}, false, evidence, now);
  }
  if (evidence) schedule_review(now.steady);
}

void Managers::disturb(const budget::CampaignIds& campaigns) {
  for (auto& [peer, manager] : managers_) manager.judge.disturb(campaigns);
}

void Managers::schedule_review(SteadyTime now) {
  std::optional<SteadyTime> next;
  for (const auto& [peer, manager] : managers_)
    budget::keep_earlier(next, manager.judge.next_review());
  if (!next || (review_at_ && *review_at_ <= *next)) return;
  review_at_ = next;
  next_review_.after(std::max(*next - now, 1ms), [this] {
    review_at_.reset();
    on_due_();
  });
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
  const bool is_standby = !manager.leads && std::ranges::any_of(managers_, [](const auto& entry) {
    return entry.second.leads;
  });
  manager.is_owed_all |= manager.judge.set_steers(!is_standby);
  if (evidence) {
    const bool has_gap = evidence->has_gap;
    manager.is_owed_all |= std::exchange(manager.was_told_of_gap, has_gap) != has_gap;
    body.permits = manager.judge.review(*evidence, now, std::exchange(manager.is_owed_all, false));
    if (has_gap) withhold(body.permits);
    const std::optional<SteadyTime> end = manager.judge.all_end_at();
    if (end) body.renewal_lasts = *end - now.steady + budget::burst_grace;
    const bool renews = std::exchange(manager.renewal_was_short, end.has_value()) || end ||
                        evidence->wins_complete_at - renewal_step_min >= manager.renewed_to;
    if (!is_reply && !renews && body.permits.empty()) return;
    body.feed_age = now.steady - evidence->wins_complete_at;
    manager.renewed_to = evidence->wins_complete_at;
  }
  link_.send(peer,
             budget_link::encode({manager.conversation.next_header(now.steady), std::move(body)}));
}

}  // namespace crosstalk::controller
