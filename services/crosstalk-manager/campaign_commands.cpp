#include "call.hpp"
#include "commands.hpp"

namespace crosstalk::manager {
namespace {

using campaign::Campaign;

api::Json active_ids(const Parts& parts) {
  api::Json ids = api::Json::array();
  for (const auto& campaign : parts.campaigns()) {
    if (parts.is_active(campaign->id)) ids.push_back(campaign->id);
  }
  return ids;
}

void list_campaigns(const Parts& parts, const CallPtr& call) {
  call->reply["campaigns"] = active_ids(parts);
  call->succeed();
}

void get_json(const Parts& parts, const char* member, const CallPtr& call) {
  const Campaign& campaign = parts.campaign_of(*call);
  if (campaign.has_target)
    call->reply[member] = api::verbatim(to_json(campaign, configured_prices(campaign)));
  call->succeed();
}

void get_campaign(const Parts& parts, const CallPtr& call) {
  if (parts.catalog.loaded() && parts.plan.find(call->request.required("campaign")) == nullptr) {
    throw api::Failure{"No such campaign"};
  }
  get_json(parts, "node", call);
}

void set_deleted(const Parts& parts, const CallPtr& call, const std::string& id, bool deleted,
                 Task done) {
  const bool was_deleted = parts.orders.is_deleted(id);
  if (was_deleted == deleted) return done();
  parts.orders.set_deleted(id, deleted);
  parts.plan.review(id, read_clocks().wall);
  parts.commit_order(
      call, call->audit_entry("campaign " + id, {{"deleted", was_deleted}}, {{"deleted", deleted}}),
      std::move(done));
}

// Update# and AddCampaign# differ only in their words.
struct Wording {
  const char* member;
  const char* unknown;
};

void update(const Parts& parts, Wording wording, const CallPtr& call) {
  const std::string id = call->request.required("campaign");
  if (parts.steering.is_standby() || parts.orders.is_deleted(id)) parts.require_orders();
  const auto report = [parts, wording, call, id, is_new = parts.plan.find(id) == nullptr] {
    const Campaign* campaign = parts.plan.find(id);
    if (campaign == nullptr) return call->fail(wording.unknown + id);
    call->reply[wording.member] =
        parts.is_active(id) ? fmt::format("{}CAMPAIGN GOING ACTIVE: {}", is_new ? "NEW " : "", id)
                            : fmt::format("CAMPAIGN GOING INACTIVE: {}, reason: {}", id,
                                          obstacles_to(parts.situation(*campaign)).text());
    call->succeed();
  };
  parts.catch_up(call, Catalog::Depth::changes,
                 [parts, call, id, report] { set_deleted(parts, call, id, false, report); });
}

void delete_campaign(const Parts& parts, const CallPtr& call) {
  parts.require_orders();
  const std::string id = call->request.required("campaign");
  const auto take_out = [parts, call, id] {
    if (parts.plan.find(id) == nullptr) return call->fail("No such campaign: " + id);
    set_deleted(parts, call, id, true, [call] { call->succeed(); });
  };
  // A known campaign must stop even while MySQL is away. An unknown one may be a moment old.
  parts.plan.find(id) != nullptr ? take_out()
                                 : parts.catch_up(call, Catalog::Depth::changes, take_out);
}

void refresh(const Parts& parts, const CallPtr& call) {
  parts.catch_up(call, Catalog::Depth::everything, [parts, call] {
    for (auto& [name, bidder] : parts.bidders()) bidder.ask_for_listing_again();
    parts.steering.step_soon();
    call->reply["updated"] = active_ids(parts);
    call->reply["refreshList"] = describe_bidders(parts, "");
    call->succeed();
  });
}

}  // namespace

void add_campaign_commands(ApiRoute& api, const Parts& parts) {
  api.add("ListCampaigns#", {}, std::bind_front(list_campaigns, parts));
  api.add("GetCampaign#", {}, std::bind_front(get_campaign, parts));
  api.add("GetJson#", {}, std::bind_front(get_json, parts, "json"));
  api.add("Update#", {}, std::bind_front(update, parts, Wording{"message", "No such campaign: "}));
  api.add("AddCampaign#", {},
          std::bind_front(update, parts, Wording{"updated", "Campaign is unknown: "}));
  api.add("Delete#", {}, std::bind_front(delete_campaign, parts));
  api.add("Refresh#", {},
          [&api, parts](const CallPtr& call) { refresh(parts, api.defer_if_asked(call)); });
}

}  // namespace crosstalk::manager
