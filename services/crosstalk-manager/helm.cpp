#include "helm.hpp"

#include <algorithm>

namespace crosstalk::manager {
namespace {

// Steering without permissions pauses everything, which a quick restart should not do.
constexpr Duration first_permission_patience = 2s;

}  // namespace

Helm::Helm(Host& host, const Settings& settings, const fleet::Plan::OnChange& on_change)
    : plan_{orders_,
            [this](const std::string& id) -> const budget::Standing& {
              return budgets_.standing(id);
            },
            [this, on_change](const std::string& id) {
              steering_.review(id);
              on_change(id);
            }},
      budgets_{host, settings.controller,
               [this, on_change](const std::vector<std::string>& ids) {
                 const WallTime now = read_clocks().wall;
                 for (const std::string& id : ids) {
                   plan_.review(id, now);
                   on_change(id);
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
                [this](bool leads) { budgets_.set_leading(leads); }} {}

void Helm::set_campaigns(fleet::Campaigns campaigns) {
  std::vector<CampaignTerms> terms;
  terms.reserve(campaigns.size());
  for (const auto& campaign : campaigns) terms.push_back(terms_of(*campaign));
  const Now now = read_clocks();
  has_campaigns_ = true;
  budgets_.set_terms(std::move(terms));
  plan_.set_campaigns(std::move(campaigns), now.wall);
  informed_by_ = std::min(informed_by_, now.steady + first_permission_patience);
}

bool Helm::is_informed() {
  const SteadyTime now = read_clocks().steady;
  if (has_campaigns_ && budgets_.current()) informed_by_ = std::min(informed_by_, now);
  return now >= informed_by_;
}

}  // namespace crosstalk::manager
