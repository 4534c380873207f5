#include "manager.hpp"

#include <algorithm>

#include "budget_link/win_notice.hpp"

namespace crosstalk::manager {

Manager::Manager(Host& host, const Settings& settings)
    : metrics_{host.metrics},
      helm_{host, settings, [this](const std::string& id) { console_->campaigns().touch(id); }},
      no_bids_{host, settings},
      waits_{host.loop},
      log_stream_{host},
      ledger_routes_{host, settings},
      forwarder_{host, settings},
      api_{host, settings.observe_only,
           [this](const http::Request& request, const http::Respond& respond) {
             return helm_.steering().is_standby() && forwarder_.pass_to_leader(request, respond);
           }},
      observer_{host, settings},
      catalog_{host, settings, std::bind_front(&Manager::on_campaigns, this)},
      parts_{host.loop,       catalog_,         helm_.plan(), helm_.orders(), helm_.keeper(),
             helm_.budgets(), helm_.steering(), no_bids_,     waits_},
      win_reports_{host.loop} {
  if (settings.elk.names_a_server()) {
    controllers_.emplace(host, settings.controller, [](std::string_view) {});
    win_reports_.every(1s, [this] { report_wins(); });
  }
  if (settings.writes_cost_columns) {
    cost_columns_.emplace(host.loop, settings.database, parts_.budgets,
                          [this] { return parts_.plan.campaigns(); });
  }
  console_ = std::make_unique<Console>(host, settings, parts_, *this);
  add_campaign_commands(api_, parts_);
  add_reason_commands(api_, parts_);
  add_spend_commands(api_, parts_);
  add_money_commands(api_, parts_, settings);
  add_release_command(api_, parts_, settings, host.access);
  add_bidder_commands(api_, parts_);
  add_weight_commands(api_, parts_);
  add_dump_command(api_, parts_, settings);
  observer_.add_command(api_, parts_);
}

void Manager::on_campaigns(fleet::Campaigns campaigns) {
  double unreadable = 0;
  for (const auto& campaign : campaigns) {
    if (!campaign->runnable || campaign->problems.empty()) continue;
    ++unreadable;
    if (parts_.plan.find(campaign->id) != campaign.get()) {
      log::warn("Campaign {} is parked: {}", campaign->id, campaign->problems.front());
    }
  }
  log::info("Read {} campaigns", campaigns.size());
  metrics_.gauge("campaigns", "Campaigns of this region, whatever their status.")
      .Set(static_cast<double>(campaigns.size()));
  metrics_.gauge("campaigns_unreadable", "Runnable campaigns that a bad row has parked.")
      .Set(unreadable);

  console_->campaigns().on_campaigns(campaigns);
  helm_.set_campaigns(std::move(campaigns));
}

void Manager::report_wins() {
  fleet::Fleet* fleet = parts_.steering.fleet();
  if (fleet == nullptr) return;
  const auto is_winning = [](const auto& entry) {
    return entry.second.rates().value_or(fleet::Traffic{}).wins > 0;
  };
  if (std::ranges::any_of(fleet->bidders(), is_winning))
    controllers_->send_to_all(budget_link::win_notice);
}

std::vector<std::string> Manager::problems() const {
  std::vector<std::string> found = parts_.steering.problems();
  if (!catalog_.loaded() || catalog_.failing())
    found.emplace_back("Campaigns are not being read from MySQL.");
  if (!parts_.budgets.current()) found.emplace_back("budget-controller is giving no permissions.");
  return found;
}

}  // namespace crosstalk::manager
