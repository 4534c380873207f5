#include "budget/case.hpp"

#include <fmt/core.h>

#include <limits>

namespace crosstalk::budget {
namespace {

// A campaign can speed up unseen: to twice its recent pace or, from rest, to this many wins.
constexpr double pace_margin = 2;
constexpr double sudden_wins_per_second = 200;

Duration runway_of(double headroom, Money pace, Money highest_price) {
  const double lasts = headroom / std::max({pace_margin * nanos(pace),
                                            sudden_wins_per_second * nanos(highest_price), 1.0});
  if (lasts >= seconds(runway_max)) return runway_max;
  return std::max<Duration>(runway_min,
                            std::chrono::seconds{static_cast<int>(std::max(lasts, 0.0))});
}

bool runs(const Verdict& verdict) { return verdict.reason == Reason::run; }
const Verdict& first_stop(const Verdict& first, const Verdict& second) {
  return runs(first) ? second : first;
}

const Forecaster* forecaster_of(const Forecasts::Campaign* traffic, const std::string& creative) {
  if (traffic == nullptr) return nullptr;
  const auto found = traffic->creatives.find(creative);
  return found == traffic->creatives.end() ? nullptr : &found->second;
}

}  // namespace

View Evidence::view(Now now) const {
  const auto by_wall = [now](SteadyTime time) { return now.wall - (now.steady - time); };
  return {now.wall, book.periods(now.wall), by_wall(wins_complete_at),
          bids_complete_at ? std::optional{by_wall(*bids_complete_at)} : std::nullopt};
}

void Case::set(CampaignTerms terms) {
  if (terms.pacing != terms_.pacing || terms.schedule != terms_.schedule) pacer_.reset();
  if (terms.limits != terms_.limits) guard_.forget_pauses();
  std::erase_if(creative_guards_, [&](const auto& entry) {
    const auto limits_in = [&key = entry.first](const CampaignTerms& campaign) {
      const auto found =
          std::ranges::find_if(campaign.creatives, [&](const CreativeTerms& creative) {
            return creative.id == key.first && creative.kind == key.second;
          });
      return found == campaign.creatives.end() ? Limits{} : found->limits;
    };
    return limits_in(terms) != limits_in(terms_);
  });
  terms_ = std::move(terms);
}

Permit Case::decide(const Evidence& evidence, const Surroundings& surroundings, Now now) {
  const View view = evidence.view(now);
  Forecasts::Campaign* traffic = evidence.forecasts.find(terms_.id);
  Permit permit{terms_.id};
  due_at_.reset();
  slack_ = std::numeric_limits<double>::infinity();

  // A deleted creative's bids are still in flight, so this goes by the traffic and not the terms.
  struct Seen {
    Outlook outlook;
    bool may_bid = false;
    bool bids = false;
  };
  std::map<std::string_view, Seen> seen;
  std::vector<Verdict> verdicts;
  for (const CreativeTerms& creative : terms_.creatives) {
    Seen& own = seen[creative.id];
    if (const Forecaster* forecaster = forecaster_of(traffic, creative.id)) {
      own.outlook = forecaster->outlook(view, creative.has_deals);
    }
    Verdict& verdict = verdicts.emplace_back(Verdict{Reason::run});
    if (creative.limits != Limits{}) {
      Guard& guard = creative_guards_[{creative.id, creative.kind}];
      guard.step(facts_of(&creative, own.outlook, evidence, view.periods, surroundings.timing),
                 now.steady);
      verdict = guard.verdict(creative.has_deals);
    }
    own.may_bid |= runs(verdict);
  }
  outlook_ = {};
  if (traffic != nullptr) {
    for (const auto& [id, forecaster] : traffic->creatives) {
      const auto own = seen.find(id);
      outlook_.add(own == seen.end()     ? forecaster.outlook(view, false).stopped()
                   : own->second.may_bid ? own->second.outlook
                                         : own->second.outlook.stopped());
    }
  }

  const Guard::Facts facts =
      facts_of(nullptr, outlook_, evidence, view.periods, surroundings.timing);
  guard_.step(facts, now.steady);
  const Verdict paced = pace(evidence, surroundings, facts.billed, now);
  const Verdict of_prices =
      first_stop(first_stop(guard_.verdict(false), surroundings.prices), paced);
  const Verdict of_deals = first_stop(guard_.verdict(true), surroundings.deals);

  bool any_bids = false;
  bool deals_run = false;
  Money highest_price;
  for (std::size_t index = 0; index < verdicts.size(); ++index) {
    const CreativeTerms& creative = terms_.creatives[index];
    if (!runs(first_stop(verdicts[index], creative.has_deals ? of_deals : of_prices))) continue;
    seen[creative.id].bids = any_bids = true;
    deals_run |= creative.has_deals;
    highest_price = std::max(highest_price, creative.highest_price);
  }
  // Pausing the campaign would take its deals out, so while they run, it is paused by creative.
  permit.standing.campaign = deals_run ? Verdict{Reason::run} : of_prices;
  for (std::size_t index = 0; index < verdicts.size(); ++index) {
    const CreativeTerms& creative = terms_.creatives[index];
    const Verdict& shared = creative.has_deals ? of_deals : of_prices;
    const Verdict& verdict =
        runs(permit.standing.campaign) ? first_stop(verdicts[index], shared) : verdicts[index];
    if (!runs(verdict))
      permit.standing.stopped_creatives.push_back({creative.id, creative.kind, verdict});
  }
  if (traffic != nullptr && surroundings.steers) {
    for (auto& [id, forecaster] : traffic->creatives) forecaster.set_live(seen[id].bids, now.wall);
  }

  const double pacing_slack = std::exchange(slack_, std::numeric_limits<double>::infinity());
  heed(guard_, any_bids, permit, now.steady);
  for (const auto& [key, guard] : creative_guards_)
    heed(guard, seen[key.first].bids, permit, now.steady);
  if (deals_run || !runs(permit.standing.campaign)) permit.lasts.reset();
  permit.runway = runway_of(slack_, evidence.book.pace(terms_.id), highest_price);
  slack_ = std::min(slack_, pacing_slack) / 4;
  return permit;
}

Forecast Case::forecast(const SpendQuery& query, const Evidence& evidence, Now now) const {
  const View view = evidence.view(now);
  const Forecasts::Campaign* traffic = evidence.forecasts.find(terms_.id);
  Outlook outlook;
  if (traffic != nullptr) {
    for (const auto& [id, forecaster] : traffic->creatives) {
      if (query.creative.empty() || query.creative == id)
        outlook.add(forecaster.outlook(view, false));
    }
  }
  Forecast forecast{money_of(outlook.in_flight), money_of(outlook.margin()), outlook.missing.total};
  if (query.creative.empty()) {
    const Spend billed = evidence.book.spend(terms_.id, view.periods);
    if (!guard_.is_spent())
      forecast.ends_at = expected_end(terms_.limits, billed, outlook, view.periods, now.wall);
    const std::optional<Window> window = paced_window(terms_, view.periods, now.wall);
    if (pacer_ && window) {
      forecast.planned = pacer_->planned();
      if (forecast.ends_at) forecast.ends_at = std::max(*forecast.ends_at, window->end);
    }
  }
  for (const CreativeTerms& creative : terms_.creatives) {
    if (creative.id != query.creative || query.kind.value_or(creative.kind) != creative.kind)
      continue;
    const Spend billed = evidence.book.spend(terms_.id, creative, view.periods);
    forecast.ends_at = expected_end(creative.limits, billed, outlook, view.periods, now.wall);
  }
  return forecast;
}

Guard::Facts Case::facts_of(const CreativeTerms* creative, const Outlook& outlook,
                            const Evidence& evidence, const Periods& periods, Timing timing) const {
  const auto billed_in = [&](Scope scope) {
    return creative != nullptr ? evidence.book.spend(terms_.id, *creative, periods, scope)
                               : evidence.book.spend(terms_.id, periods, scope);
  };
  Guard::Facts facts{creative != nullptr ? creative->limits : terms_.limits,
                     billed_in(Scope::all_regions),
                     outlook,
                     periods,
                     timing,
                     creative != nullptr
                         ? creative->has_deals
                         : std::ranges::any_of(terms_.creatives, &CreativeTerms::has_deals)};
  if (terms_.is_shared && evidence.slices != nullptr) {
    facts.slices = evidence.slices;
    facts.key.campaign = terms_.id;
    if (creative != nullptr)
      facts.key.creative = fmt::format("{} {}", name_of(creative->kind), creative->id);
    facts.billed_here = billed_in(Scope::own_region);
  }
  return facts;
}

Verdict Case::pace(const Evidence& evidence, const Surroundings& surroundings, const Spend& billed,
                   Now now) {
  const std::optional<Window> window =
      paced_window(terms_, evidence.book.periods(now.wall), now.wall);
  if (!window || guard_.is_spent()) {
    pacer_.reset();
    if (terms_.pacing != Pacing::fast && now.wall < terms_.schedule.start) {
      keep_earlier(due_at_, now.steady + (terms_.schedule.start - now.wall));
    }
    return {Reason::run};
  }
  const double committed =
      nanos(billed.*window->span + outlook_.missing.*window->span) + outlook_.in_flight;
  if (!pacer_) pacer_.emplace();
  pacer_->step({terms_, evidence.forecasts.find(terms_.id), *window, committed, outlook_.usual_burn,
                surroundings.frame_min, surroundings.timing},
               now);
  keep_earlier(due_at_, pacer_->due_at());
  if (!pacer_->is_open()) return {Reason::ahead_of_plan, {}, window->limit};
  slack_ = std::min(slack_, nanos(pacer_->planned()) - committed);
  return {Reason::run};
}

void Case::heed(const Guard& guard, bool any_bids, Permit& permit, SteadyTime now) {
  keep_earlier(due_at_, guard.due_at(any_bids));
  if (!any_bids) return;
  slack_ = std::min(slack_, guard.headroom());
  if (const std::optional<SteadyTime> end = guard.shuts_at()) {
    permit.lasts = std::min(*end - now + burst_grace, permit.lasts.value_or(Duration::max()));
  }
}

}  // namespace crosstalk::budget
