#include "budget/case.hpp"

#include <fmt/core.h>

#include <limits>
#include <set>

namespace crosstalk::budget {
namespace {

// A campaign can speed up unseen: to twice its recent pace or, from rest, to this many wins.
constexpr double pace_margin = 2;
constexpr double sudden_wins_per_second = 200;
constexpr Duration deals_grace = 300ms;  // Running out by a hair would cost two reloads.

Duration runway_of(double headroom, Money pace, Money highest_price) {
  const double lasts = headroom / std::max({pace_margin * nanos(pace),
                                            sudden_wins_per_second * nanos(highest_price), 1.0});
  if (lasts >= seconds(runway_max)) return runway_max;
  return std::max<Duration>(runway_min,
                            std::chrono::seconds{static_cast<int>(std::max(lasts, 0.0))});
}

bool runs(const Verdict& verdict) { return verdict.reason == Reason::run; }
Verdict first_stop(const Verdict& first, const Verdict& second) {
  return runs(first) ? second : first;
}

const Forecaster* forecaster_of(const Forecasts::Campaign* traffic, const std::string& creative) {
  if (traffic == nullptr) return nullptr;
  const auto found = traffic->creatives.find(creative);
  return found == traffic->creatives.end() ? nullptr : &found->second;
}

struct Running {
  Standing standing;
  std::set<std::string_view> ids;
  bool has_deals = false;
  Money highest_price;
};

// `own` has each creative's verdict by its own limits. The other two hold for all of a kind.
Running combine(const std::vector<CreativeTerms>& creatives, const std::vector<Verdict>& own,
                const Verdict& of_prices, const Verdict& of_deals) {
  const auto in_all = [&](std::size_t index) {
    return first_stop(own[index], creatives[index].has_deals ? of_deals : of_prices);
  };
  Running running;
  for (std::size_t index = 0; index < creatives.size(); ++index) {
    if (!runs(in_all(index))) continue;
    running.ids.insert(creatives[index].id);
    running.has_deals |= creatives[index].has_deals;
    running.highest_price = std::max(running.highest_price, creatives[index].highest_price);
  }
  // Pausing the campaign would take its deals out, so while they run, it is paused by creative.
  Standing& standing = running.standing = {running.has_deals ? Verdict{Reason::run} : of_prices};
  for (std::size_t index = 0; index < creatives.size(); ++index) {
    const Verdict verdict = runs(standing.campaign) ? in_all(index) : own[index];
    if (!runs(verdict))
      standing.stopped_creatives.push_back({creatives[index].id, creatives[index].kind, verdict});
  }
  return running;
}

}  // namespace

View Evidence::view(Now now) const {
  const auto by_wall = [now](SteadyTime time) { return now.wall - (now.steady - time); };
  return {now.wall, book.periods(now.wall), by_wall(wins_complete_at),
          bids_complete_at ? std::optional{by_wall(*bids_complete_at)} : std::nullopt,
          forecasts.last_heard_at()};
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
  due_at_.reset();
  const std::vector<Verdict> own = judge_creatives(evidence, view, surroundings.timing, now.steady);
  const Guard::Facts facts =
      facts_of(nullptr, outlook_, evidence, view.periods, surroundings.timing);
  guard_.step(facts, now.steady);
  slack_ = std::numeric_limits<double>::infinity();
  const Verdict paced = pace(evidence, surroundings, facts.billed, now);
  const double pacing_slack = std::exchange(slack_, std::numeric_limits<double>::infinity());

  const Running running =
      combine(terms_.creatives, own,
              first_stop(first_stop(guard_.verdict(false), surroundings.prices), paced),
              first_stop(guard_.verdict(true), surroundings.deals));
  if (Forecasts::Campaign* traffic = evidence.forecasts.find(terms_.id);
      traffic != nullptr && surroundings.steers) {
    for (auto& [id, forecaster] : traffic->creatives)
      forecaster.set_live(running.ids.contains(id), now.wall);
  }

  Permit permit{terms_.id, running.standing};
  heed(guard_, !running.ids.empty(), permit, now.steady);
  for (const auto& [key, guard] : creative_guards_) {
    heed(guard, running.ids.contains(key.first), permit, now.steady);
  }
  if (running.has_deals && permit.lasts) *permit.lasts += deals_grace;
  permit.runway = runway_of(slack_, evidence.book.pace(terms_.id), running.highest_price);
  slack_ = std::min(slack_, pacing_slack) / 4;
  return permit;
}

std::vector<Verdict> Case::judge_creatives(const Evidence& evidence, const View& view,
                                           Timing timing, SteadyTime now) {
  const Forecasts::Campaign* traffic = evidence.forecasts.find(terms_.id);
  std::map<std::string_view, Outlook> of_running;
  std::vector<Verdict> verdicts;
  for (const CreativeTerms& creative : terms_.creatives) {
    const Forecaster* forecaster = forecaster_of(traffic, creative.id);
    const Outlook outlook =
        forecaster != nullptr ? forecaster->outlook(view, creative.has_deals) : Outlook{};
    Verdict& verdict = verdicts.emplace_back(Verdict{Reason::run});
    if (creative.limits != Limits{}) {
      Guard& guard = creative_guards_[{creative.id, creative.kind}];
      guard.step(facts_of(&creative, outlook, evidence, view.periods, timing), now);
      verdict = guard.verdict(creative.has_deals);
    }
    if (runs(verdict)) of_running[creative.id] = outlook;
  }
  outlook_ = {};
  if (traffic == nullptr) return verdicts;
  // By the traffic and not the terms, since a deleted creative's bids are still in flight.
  for (const auto& [id, forecaster] : traffic->creatives) {
    const auto running = of_running.find(id);
    outlook_.add(running != of_running.end() ? running->second
                                             : forecaster.outlook(view, false).stopped());
  }
  return verdicts;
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
  if (runs(guard.verdict(false))) slack_ = std::min(slack_, guard.headroom());
  if (const std::optional<SteadyTime> end = guard.shuts_at(); end && any_bids) {
    permit.lasts = std::min(*end - now + burst_grace, permit.lasts.value_or(Duration::max()));
  }
}

}  // namespace crosstalk::budget
