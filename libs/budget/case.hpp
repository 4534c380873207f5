#pragma once

#include <map>
#include <optional>

#include "budget/guard.hpp"
#include "budget/pacer.hpp"
#include "budget/permit.hpp"

namespace crosstalk::budget {

// What budgets are judged by. Judging tells the forecasts what runs, and the slices what is needed.
struct Evidence {
  const Book& book;
  Forecasts& forecasts;
  Slices* slices = nullptr;  // Without them, shared limits are judged as if they were not.
  SteadyTime wins_complete_at;
  std::optional<SteadyTime> bids_complete_at;

  View view(Now now) const;
};

// One campaign's terms, and all that deciding on them has to remember.
class Case {
 public:
  // What the platform as a whole says.
  struct Surroundings {
    Verdict prices{Reason::run};
    Verdict deals{Reason::run};
    Timing timing;
    Duration frame_min{};
    bool steers = true;  // False for a standby, whose decisions reach no bidder.
  };

  void set(CampaignTerms terms);
  const CampaignTerms& terms() const { return terms_; }

  Permit decide(const Evidence& evidence, const Surroundings& surroundings, Now now);
  // For people. An empty `creative` means the whole campaign.
  Forecast forecast(const SpendQuery& query, const Evidence& evidence, Now now) const;

  // All three are as of the last decision.
  const Outlook& outlook() const { return outlook_; }
  std::optional<SteadyTime> due_at() const { return due_at_; }
  // How much can be bid or billed before the decision could be another.
  double slack() const { return slack_; }

 private:
  // By their own limits. It also sums up the campaign's outlook.
  std::vector<Verdict> judge_creatives(const Evidence& evidence, const View& view, Timing timing,
                                       SteadyTime now);
  Guard::Facts facts_of(const CreativeTerms* creative, const Outlook& outlook,
                        const Evidence& evidence, const Periods& periods, Timing timing) const;
  Verdict pace(const Evidence& evidence, const Surroundings& surroundings, const Spend& billed,
               Now now);
  void heed(const Guard& guard, bool any_bids, Permit& permit, SteadyTime now);

  CampaignTerms terms_;
  Guard guard_;
  std::map<std::pair<std::string, CreativeKind>, Guard> creative_guards_;
  std::optional<Pacer> pacer_;
  Outlook outlook_;
  std::optional<SteadyTime> due_at_;
  double slack_ = 0;
};

}  // namespace crosstalk::budget
