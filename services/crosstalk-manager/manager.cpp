#include "manager.hpp"

#include <algorithm>

#include "commands.hpp"

namespace crosstalk::manager {
namespace {

// Steering without permissions pauses everything, which a quick restart should not do.
constexpr Duration first_permission_patience = 2s;

}  // namespace

Manager::Manager(Host& host, const Settings& settings)
    : metrics_{host.metrics},
      plan_{orders_,
            [this](const std::string& id) -> const budget::Standing& {
              return budgets_.standing(id);
            },
            [this](const std::string& id) {
              steering_.review(id);
              console_->campaigns().touch(id);
            }},
      budgets_{host, settings.controller,
               [this](const std::vector<std::string>& ids) {
                 const WallTime now = read_clocks().wall;
                 for (const std::string& id : ids) {
                   plan_.review(id, now);
                   console_->campaigns().touch(id);
                 }
               }},
      keeper_{host, settings, memory_,
              [this] {
                plan_.review_all(read_clocks().wall);
                steering_.step_soon();
              }},
      steering_{host,
                settings,
                plan_,
                memory_,
                keeper_,
                [this] { return is_informed(); },
                [this](bool leads) { budgets_.set_leading(leads); }},
      no_bids_{host, settings},
      waits_{host.loop},
      log_stream_{host},
      ledger_routes_{host, settings},
      forwarder_{host, settings},
      api_{host, settings.observe_only},
      observer_{host, settings},
      catalog_{host, settings, std::bind_front(&Manager::on_campaigns, this)} {
  const Parts parts{host.loop, catalog_,  plan_,    orders_, keeper_,
                    budgets_,  steering_, no_bids_, waits_};
  if (settings.writes_cost_columns) {
    cost_columns_.emplace(host.loop, settings.database, budgets_,
                          [this] { return plan_.campaigns(); });
  }
  console_ = std::make_unique<Console>(host, settings, parts, *this);
  add_campaign_commands(api_, parts);
  add_reason_commands(api_, parts);
  add_spend_commands(api_, parts);
  add_money_commands(api_, parts, settings);
  add_release_command(api_, parts, settings, host.access);
  add_bidder_commands(api_, parts);
  add_weight_commands(api_, parts);
  add_dump_command(api_, parts, settings);
  observer_.add_command(api_, parts);
}

void Manager::on_campaigns(fleet::Campaigns campaigns) {
  std::vector<CampaignTerms> terms;
  terms.reserve(campaigns.size());
  double unreadable = 0;
  for (const auto& campaign : campaigns) {
    terms.push_back(terms_of(*campaign));
    if (!campaign->runnable || campaign->problems.empty()) continue;
    ++unreadable;
    if (plan_.find(campaign->id) != campaign.get()) {
      log::warn("Campaign {} is parked: {}", campaign->id, campaign->problems.front());
    }
  }
  log::info("Read {} campaigns", campaigns.size());
  metrics_.gauge("campaigns", "Campaigns of this region, whatever their status.")
      .Set(static_cast<double>(campaigns.size()));
  metrics_.gauge("campaigns_unreadable", "Runnable campaigns that a bad row has parked.")
      .Set(unreadable);

  const Now now = read_clocks();
  console_->campaigns().on_campaigns(campaigns);
  budgets_.set_terms(std::move(terms));
  plan_.set_campaigns(std::move(campaigns), now.wall);
  informed_by_ = std::min(informed_by_, now.steady + first_permission_patience);
}

bool Manager::is_informed() {
  const SteadyTime now = read_clocks().steady;
  if (catalog_.loaded() && budgets_.current()) informed_by_ = std::min(informed_by_, now);
  return now >= informed_by_;
}

std::vector<std::string> Manager::problems() const {
  std::vector<std::string> found = steering_.problems();
  if (!catalog_.loaded() || catalog_.failing())
    found.emplace_back("Campaigns are not being read from MySQL.");
  if (!budgets_.current()) found.emplace_back("budget-controller is giving no permissions.");
  return found;
}

}  // namespace crosstalk::manager
