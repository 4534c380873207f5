#include "call.hpp"
#include "commands.hpp"

namespace crosstalk::manager {
namespace {

using campaign::Campaign;

fleet::Obstacles obstacles_now(const Parts& parts, const Campaign& campaign) {
  return obstacles_to(parts.plan.situation(campaign, read_clocks().wall));
}

bool is_active(const Parts& parts, const std::string& id) {
  const fleet::WantedPtr wanted = parts.plan.wanted(id);
  return wanted && wanted->may_spend;
}

// An empty answer would pass for "there are none".
void require_campaigns(const Parts& parts) {
  if (!parts.catalog.loaded())
    throw api::Failure{"The campaigns have not been read from MySQL yet"};
}

void list_campaigns(const Parts& parts, const CallPtr& call) {
  require_campaigns(parts);
  api::Json& ids = call->reply["campaigns"] = api::Json::array();
  for (const auto& campaign : parts.plan.campaigns()) {
    if (is_active(parts, campaign->id)) ids.push_back(campaign->id);
  }
  call->succeed();
}

void get_campaign(const Parts& parts, const CallPtr& call) {
  require_campaigns(parts);
  const Campaign* campaign = parts.plan.find(call->request.required("campaign"));
  if (campaign == nullptr) throw api::Failure{"No such campaign"};
  if (campaign->has_target) {
    call->reply["node"] = api::verbatim(to_json(*campaign, configured_prices(*campaign)));
  }
  call->succeed();
}

void get_reason(const Parts& parts, const CallPtr& call) {
  require_campaigns(parts);
  if (const std::string id = call->request.text("campaign"); !id.empty()) {
    const Campaign* campaign = parts.plan.find(id);
    call->reply["reason"] =
        campaign == nullptr ? "Unknown campaign" : obstacles_now(parts, *campaign).text();
    return call->succeed();
  }
  api::Json& reasons = call->reply["reasons"] = api::Json::array();
  for (const bool active : {true, false}) {
    for (const auto& campaign : parts.plan.campaigns()) {
      if (is_active(parts, campaign->id) != active) continue;
      reasons.push_back(campaign->id + ": " + obstacles_now(parts, *campaign).text());
    }
  }
  call->succeed();
}

void update(const Parts& parts, const CallPtr& call) {
  const std::string id = call->request.required("campaign");
  const bool is_new = parts.plan.find(id) == nullptr;
  const auto report = [parts, call, id, is_new](const auto& /*spend*/) {
    const Campaign* campaign = parts.plan.find(id);
    if (campaign == nullptr) return call->fail("No such campaign: " + id);
    call->reply["message"] =
        is_active(parts, id) ? fmt::format("{}CAMPAIGN GOING ACTIVE: {}", is_new ? "NEW " : "", id)
                             : fmt::format("CAMPAIGN GOING INACTIVE: {}, reason: {}", id,
                                           obstacles_now(parts, *campaign).text());
    call->succeed();
  };
  parts.catalog.refresh(Catalog::Depth::changes, [parts, call, id, report](const auto& fault) {
    if (fault) return call->fail(*fault);
    parts.budgets.ask_spend({.campaign = id}, report);  // It answers once it has judged the change.
  });
}

}  // namespace

void add_campaign_commands(ApiRoute& api, const Parts& parts) {
  api.add("ListCampaigns#", {}, std::bind_front(list_campaigns, parts));
  api.add("GetCampaign#", {}, std::bind_front(get_campaign, parts));
  api.add("GetReason#", {}, std::bind_front(get_reason, parts));
  api.add("Update#", {}, std::bind_front(update, parts));
}

}  // namespace crosstalk::manager
