#include <algorithm>

#include "call.hpp"
#include "commands.hpp"

namespace crosstalk::manager {
namespace {

using campaign::Campaign;
using campaign::Creative;

// Why nothing bids, whatever the campaign.
std::optional<std::string> fleet_remark(const Parts& parts) {
  const auto& bidders = parts.bidders();
  if (parts.steering.is_standby()) return std::nullopt;
  if (bidders.empty()) return "No bidder is connected";
  const auto runs = [](const auto& entry) { return entry.second.running() != false; };
  if (std::ranges::none_of(bidders, runs)) return "Every bidder is stopped";
  return std::nullopt;
}

std::string reason_of(const Creative& creative, const fleet::Situation& situation) {
  const fleet::Obstacles own = obstacles_to(creative, situation);
  return (own.reasons.empty() ? obstacles_to(situation) : own).text();
}

void explain_campaign(const Parts& parts, const Campaign& campaign, Call& call) {
  const fleet::Situation situation = parts.situation(campaign);
  const std::string only = call.request.text("creative");
  const std::optional<CreativeKind> kind = adtype_of(call);

  api::Json creatives = api::Json::array();
  for (const Creative& creative : campaign.creatives) {
    if ((!only.empty() && creative.id != only) || (kind && creative.kind != kind)) continue;
    creatives.push_back({{"id", creative.id},
                         {"adtype", name_of(creative.kind)},
                         {"reason", reason_of(creative, situation)}});
  }
  if (!only.empty() && creatives.empty()) throw api::Failure{"No such creative " + only};

  api::Json no_bids = api::Json::array();
  for (const fleet::NoBid& each : parts.no_bids.of(campaign.id)) {
    if (!only.empty() && each.creative != only && each.creative != "Global") continue;
    no_bids.push_back({{"creative", each.creative},
                       {"exchange", each.exchange},
                       {"reason", each.reason},
                       {"count", each.count},
                       {"timestamp", epoch_ms(each.last_seen)}});
  }
  call.reply["reason"] =
      only.empty() ? api::Json(obstacles_to(situation).text()) : creatives[0]["reason"];
  const auto lacks_it = [&](const auto& bidder) {
    return bidder.second.has_failed_to_load(campaign.id);
  };
  if (const auto lacking = std::ranges::count_if(parts.bidders(), lacks_it);
      lacking > 0 && !call.reply.contains("message")) {
    call.reply["message"] =
        fmt::format("{} of {} bidders have failed to load it; their logs say why", lacking,
                    parts.bidders().size());
  }
  for (const auto& [name, bidder] : parts.bidders()) {
    const std::optional<std::string> list = bidder.holdings().missing_list(campaign.id);
    if (!list || call.reply.contains("message")) continue;
    call.reply["message"] = fmt::format(
        "Bidder {} does not run it, for want of the blocklist {}. Load that with ConfigureAws#",
        name, *list);
  }
  call.reply["pacing"] = name_of(campaign.pacing);
  call.reply["creatives"] = std::move(creatives);
  call.reply["nobids"] = std::move(no_bids);
}

void list_reasons(const Parts& parts, const CallPtr& call) {
  fleet::Campaigns campaigns;
  for (const bool active : {true, false}) {
    std::ranges::copy_if(parts.campaigns(), std::back_inserter(campaigns),
                         [&](const auto& each) { return parts.is_active(each->id) == active; });
  }
  parts.succeed_with_list(call, "reasons", campaigns.size(), [parts, campaigns](std::size_t index) {
    return api::Json(campaigns[index]->id + ": " +
                     obstacles_to(parts.situation(*campaigns[index])).text());
  });
}

void get_reason(const Parts& parts, const CallPtr& call) {
  const api::Request& request = call->request;
  if (const auto remark = fleet_remark(parts)) call->reply["message"] = *remark;
  if (request.text("campaign").empty() && request.text("creative").empty())
    return list_reasons(parts, call);
  if (parts.catalog.loaded() && parts.plan.find(request.required("campaign")) == nullptr) {
    call->reply["reason"] = "Unknown campaign";
    return call->succeed();
  }
  const Campaign& campaign = parts.campaign_of(*call);
  explain_campaign(parts, campaign, *call);
  // The reason matters most when the controller is away, so it does not wait for one then.
  if (!parts.budgets.current()) return call->succeed();
  parts.budgets.ask({{campaign.id, request.text("creative"), adtype_of(*call)}},
                    [call](const auto& outlays) {
                      if (outlays) call->reply.update(describe_outlay(outlays->at(0)));
                      call->succeed();
                    });
}

}  // namespace

void add_reason_commands(ApiRoute& api, const Parts& parts) {
  api.add("GetReason#", {"adtype"}, std::bind_front(get_reason, parts));
}

}  // namespace crosstalk::manager
