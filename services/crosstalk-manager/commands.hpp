#pragma once

#include <nlohmann/json_fwd.hpp>

#include "api_route.hpp"
#include "budget_link/client.hpp"
#include "catalog.hpp"
#include "no_bid_feed.hpp"
#include "steering.hpp"
#include "waits.hpp"

namespace crosstalk::manager {

// What API commands work on. All of it outlives them. Whatever cannot be had throws api::Failure.
struct Parts {
  Loop& loop;
  Catalog& catalog;
  fleet::Plan& plan;
  fleet::Orders& orders;
  MemoryKeeper& keeper;
  budget_link::Client& budgets;
  Steering& steering;
  NoBidFeed& no_bids;
  Waits& waits;

  const fleet::Campaigns& campaigns() const;
  // The one that the member `campaign` names.
  const campaign::Campaign& campaign_of(const Call& call) const;
  bool is_active(const std::string& id) const;
  fleet::Situation situation(const campaign::Campaign& campaign) const;
  // None while this manager does not lead.
  std::map<std::string, fleet::Bidder>& bidders() const;

  // Runs `done` once MySQL has been read and the controller has judged it, or fails the call.
  void catch_up(const std::shared_ptr<Call>& call, Catalog::Depth depth, Task done) const;

  // Finishes the call with a long array, made a few items at a time so that no pause waits for it.
  void succeed_with_list(const std::shared_ptr<Call>& call, std::string member, std::size_t count,
                         std::function<nlohmann::json(std::size_t)> item) const;

  // Before changing an order: only the leader's orders reach bidders.
  void require_orders() const;
  // After it: runs `done` once it is stored, or with a remark in the reply if MySQL is away.
  void commit_order(const std::shared_ptr<Call>& call, audit::Entry entry, Task done) const;
};

std::optional<CreativeKind> adtype_of(const Call& call);
void require_whole_campaign(const Call& call);
void require_unprotected(const std::vector<std::string>& protected_ids, const std::string& id);
// What is billed, and what is expected beyond it.
nlohmann::json describe_outlay(const budget::Outlay& outlay);
// The state of the named bidder, or of all.
nlohmann::json describe_bidders(const Parts& parts, const std::string& name);

void add_campaign_commands(ApiRoute& api, const Parts& parts);
void add_reason_commands(ApiRoute& api, const Parts& parts);
void add_spend_commands(ApiRoute& api, const Parts& parts);
void add_money_commands(ApiRoute& api, const Parts& parts, const Settings& settings);
void add_release_command(ApiRoute& api, const Parts& parts, const Settings& settings,
                         const Access& access);
void add_bidder_commands(ApiRoute& api, const Parts& parts);
void add_weight_commands(ApiRoute& api, const Parts& parts);
void add_dump_command(ApiRoute& api, const Parts& parts, const Settings& settings);

}  // namespace crosstalk::manager
