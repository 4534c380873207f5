#include <algorithm>
#include <array>

#include "call.hpp"
#include "commands.hpp"

namespace crosstalk::manager {
namespace {

constexpr const char* no_answer = "Spend is unknown: budget-controller has not answered";

budget::SpendQuery query_in(const Call& call) {
  const std::string creative = call.request.text("creative");
  return {creative.empty() ? call.request.text("campaign") : call.request.required("campaign"),
          creative, adtype_of(call)};
}

api::Json rate_of(const budget::Outlay& outlay) {
  return {{"totalSpend", api::amount(outlay.spend.total)},
          {"dailySpend", api::amount(outlay.spend.daily)},
          {"hourlySpend", api::amount(outlay.spend.hourly)},
          {"minuteSpendAverage", api::amount(outlay.rate.per_minute)},
          {"std", api::amount(outlay.rate.deviation)}};
}

void answer_with(const Parts& parts, const CallPtr& call,
                 api::Json (*members)(const budget::Outlay&)) {
  parts.budgets.ask({query_in(*call)}, [call, members](const auto& outlays) {
    if (!outlays) return call->fail(no_answer);
    call->reply.update(members(outlays->at(0)));
    call->succeed();
  });
}

void get_values(const Parts& parts, const CallPtr& call) {
  if (const campaign::Campaign* campaign = parts.plan.find(query_in(*call).campaign)) {
    call->reply["pacing"] = name_of(campaign->pacing);
  }
  answer_with(parts, call, describe_outlay);
}

void get_spend_rate(const Parts& parts, const CallPtr& call) {
  const budget::SpendQuery query = query_in(*call);
  if (!query.creative.empty() && std::ranges::count(parts.campaign_of(*call).creatives,
                                                    query.creative, &campaign::Creative::id) == 0) {
    throw api::Failure{"No such creative " + query.creative};
  }
  answer_with(parts, call, rate_of);
}

api::Json overview_of(const Parts& parts, const campaign::Campaign& campaign) {
  const fleet::Obstacles obstacles = obstacles_to(parts.situation(campaign));
  constexpr std::array states{"running", "paused", "spent", "parked"};  // By fleet::Effect.
  return {{"id", campaign.id},
          {"name", campaign.name},
          {"state", states.at(static_cast<std::size_t>(obstacles.effect))},
          {"reason", obstacles.text()},
          {"pacing", name_of(campaign.pacing)},
          {"total_budget", api::amount(campaign.limits.total)},
          {"budget_limit_daily", api::amount(campaign.limits.daily)},
          {"budget_limit_hourly", api::amount(campaign.limits.hourly)}};
}

void get_overview(const Parts& parts, const CallPtr& call) {
  fleet::Campaigns campaigns = parts.campaigns();
  if (!call->request.text("campaign").empty()) {
    std::erase_if(campaigns, [named = &parts.campaign_of(*call)](const auto& each) {
      return each.get() != named;
    });
  }
  std::vector<budget::SpendQuery> queries;
  queries.reserve(campaigns.size());
  for (const auto& campaign : campaigns) queries.push_back({.campaign = campaign->id});
  parts.budgets.ask(queries, [parts, call, campaigns](const auto& outlays) {
    if (!outlays) call->reply["message"] = no_answer;
    parts.succeed_with_list(
        call, "campaigns", campaigns.size(), [parts, campaigns, outlays](std::size_t index) {
          api::Json entry = overview_of(parts, *campaigns[index]);
          if (outlays) {
            entry.update(describe_outlay(outlays->at(index)));
            entry["minuteSpendAverage"] = api::amount(outlays->at(index).rate.per_minute);
          }
          return entry;
        });
  });
}

}  // namespace

api::Json describe_outlay(const budget::Outlay& outlay) {
  const budget::Spend& spend = outlay.spend;
  const budget::Forecast& forecast = outlay.forecast;
  return {{"total_value", api::amount(spend.total)},
          {"daily_value", api::amount(spend.daily)},
          {"hourly_value", api::amount(spend.hourly)},
          {"billed", api::amount(spend.total)},
          {"in_flight", api::amount(forecast.in_flight)},
          {"margin", api::amount(forecast.margin)},
          {"missing", api::amount(forecast.missing)},
          {"planned", api::amount(forecast.planned)},
          {"ends_at", forecast.ends_at ? api::Json(epoch_ms(*forecast.ends_at)) : api::Json{}}};
}

void add_spend_commands(ApiRoute& api, const Parts& parts) {
  api.add("GetValues#", {"adtype"}, std::bind_front(get_values, parts));
  api.add("GetSpendRate#", {"adtype"}, std::bind_front(get_spend_rate, parts));
  api.add("GetOverview#", {}, std::bind_front(get_overview, parts));
}

}  // namespace crosstalk::manager
