#include "simulation/operator.hpp"

#include <absl/time/time.h>

#include <algorithm>

#include "fakes/bidder.hpp"
#include "fakes/campaigns.hpp"
#include "simulation/platform/database.hpp"
#include "simulation/services.hpp"

namespace crosstalk::sim {
namespace {

using budget::Span;

bool holds(const fleet::FakeBidder& bidder, const std::string& id, const fleet::Wanted* wanted) {
  if (wanted == nullptr || !wanted->may_spend) return !bidder.bids_on(id);
  std::vector<Money> prices;
  for (const std::optional<Money>& price : wanted->prices) {
    if (price) prices.push_back(*price);
  }
  return bidder.prices(id) == prices && bidder.campaigns.at(id).name == wanted->campaign->name;
}

// While nothing may spend, a bidder with three or more campaigns to delete is stopped instead.
bool awaits_spending(manager::Helm& helm, const std::string& bidder) {
  const auto& bidders = helm.steering().fleet()->bidders();
  return !helm.plan().anything_may_spend() && bidders.contains(bidder) &&
         bidders.at(bidder).holdings().backlog().urgent_removals.size() >= 3;
}

}  // namespace

Operator::Operator(Premise& premise, const Site& site, Truth& truth, Watchman& watchman)
    : premise_{premise}, site_{site}, truth_{truth}, watchman_{watchman}, orders_(premise.bidders) {
  Database::get().campaigns.resize(premise.campaigns.size());
  for (std::size_t index = 0; index < premise.campaigns.size(); ++index) store(index);
}

void Operator::store(std::size_t index) {
  campaign::Campaign campaign = premise_.campaigns[index];
  for (const Limit& limit : premise_.limits) {
    if (limit.campaign != campaign.id) continue;
    Limits& limits = limit.creative.empty() ? campaign.limits : campaign.creatives.front().limits;
    (limit.span == Span::total ? limits.total
     : limit.span == Span::day ? limits.daily
                               : limits.hourly) = limit.amount;
  }
  Database::get().campaigns[index] = fleet::compiled(std::move(campaign));
}

void Operator::edit_campaign() {
  const std::size_t index = between(0, std::ssize(premise_.campaigns) - 1);
  campaign::Campaign& campaign = premise_.campaigns[index];
  const auto limit = std::ranges::find(premise_.limits, campaign.id, &Limit::campaign);
  const std::int64_t edit = between(0, 3);
  if (edit == 0) {
    campaign.runnable = !campaign.runnable;
    trace("campaign {} goes {}", campaign.id, campaign.runnable ? "online" : "offline");
  } else if (edit == 1) {
    campaign::Creative& creative = campaign.creatives.back();
    creative.highest_price = creative.price += fleet::cpm("0.25");
    trace("campaign {} gets a higher price", campaign.id);
  } else if (edit == 2 && limit != premise_.limits.end()) {
    limit->amount += limit->amount;
    trace("campaign {} gets twice the limit", campaign.id);
  } else {
    campaign.name = fmt::format("edit {}", ++actions_);
    trace("campaign {} gets the name \"{}\"", campaign.id, campaign.name);
  }
  store(index);
  watchman_.check();
}

// As StopBidder# and StartBidder# do.
void Operator::stop_or_start() {
  const Daemon& daemon = any_of(site_.managers);
  if (!daemon.is_awake()) return;
  manager::Helm& helm = daemon.as<Manager>().helm;
  if (!helm.steering().takes_orders()) return;

  const std::size_t index = between(0, premise_.bidders - 1);
  const std::string name = chance(0.5) ? site_.bidders[index].machine.name : "";
  const bool stops = orders_[index].stops != true;
  const int number = ++actions_;
  for (std::size_t each = 0; each < orders_.size(); ++each) {
    if (each != index && !name.empty()) continue;
    orders_[each] = {number, std::nullopt};
    watchman_.set_stopped(each, false);
  }
  daemon.run([&] {
    trace("is told to {} {}", stops ? "stop" : "start", name.empty() ? "all bidders" : name);
    helm.orders().set_stopped(name, stops);
    helm.steering().step_soon();
    helm.keeper().commit({}, [this, &helm, stops, number](bool stored) {
      if (!stored || !helm.keeper().is_writer()) return;
      trace("confirms the order");
      for (std::size_t each = 0; each < orders_.size(); ++each) {
        if (orders_[each].number != number) continue;
        orders_[each].stops = stops;
        watchman_.set_stopped(each, stops);
      }
    });
  });
}

void Operator::correct_ledger() {
  const WallTime hour = premise_.start_of(Span::hour, platform().true_wall());
  const Truth::Charge charge{{any_of(premise_.campaigns).id, "7", hour},
                             fleet::cpm(chance(0.5) ? "5" : "-5")};
  const std::string reference = std::to_string(++actions_);
  trace("entry {} of {} for campaign {}", reference, charge.amount.text(), charge.account.campaign);
  truth_.note_entry_sent(reference, charge);
  watchman_.check();
  send_entry(
      reference,
      fmt::format(R"({{"reference":"{}","kind":"adjustment","lines":[{{"campaign":"{}",)"
                  R"("creative":"7","adtype":"banner","hour":"{}","amount":{}}}]}})",
                  reference, charge.account.campaign,
                  absl::FormatTime(absl::FromUnixMillis(epoch_ms(hour)), absl::UTCTimeZone()),
                  charge.amount.text()));
}

// Again and again, until it is confirmed.
void Operator::send_entry(const std::string& reference, const std::string& body) {
  const auto is_open = std::make_shared<bool>(true);
  platform().after(1s, [=, this] {
    if (std::exchange(*is_open, false)) send_entry(reference, body);
  });
  const Daemon& controller = any_of(site_.controllers);
  if (!controller.is_awake()) return;
  controller.post("/entries", body, [=, this](const http::Response& response) {
    trace("answers entry {} with {}", reference, response.body);
    if (response.status == 200 && std::exchange(*is_open, false)) {
      truth_.note_entry_booked(reference);
    }
  });
}

// Whether it may spend whatever is forecast.
bool Operator::must_run(const campaign::Campaign& campaign) const {
  const auto limit = std::ranges::find(premise_.limits, campaign.id, &Limit::campaign);
  if (!campaign.runnable || limit == premise_.limits.end()) return campaign.runnable;
  return !premise_.predicts && campaign.pacing == Pacing::fast &&
         truth_.spent(*limit, platform().true_wall()) < limit->amount;
}

std::optional<std::string> Operator::find_difference() const {
  const auto leader = std::ranges::find_if(site_.managers, [](const Daemon& daemon) {
    return daemon.is_awake() && daemon.as<Manager>().helm.steering().fleet() != nullptr;
  });
  if (leader == site_.managers.end()) return "no manager leads";
  manager::Helm& helm = leader->as<Manager>().helm;
  if (!helm.budgets().current()) return "the leading manager gets no permits";

  for (const auto& campaign : Database::get().campaigns) {
    const fleet::WantedPtr wanted = helm.plan().wanted(campaign->id);
    const bool may_spend = wanted && wanted->may_spend;
    if (helm.plan().find(campaign->id) != campaign.get() ||
        (may_spend ? !campaign->runnable : must_run(*campaign))) {
      return fmt::format("the plan for campaign {} is wrong", campaign->id);
    }
  }
  for (std::size_t index = 0; index < orders_.size(); ++index) {
    const fleet::FakeBidder* bidder = site_.bidder(index);
    if (bidder == nullptr || bidder->reloads_under_way > 0) return "a bidder is away or reloading";
    if (bidder->stopped && awaits_spending(helm, bidder->name)) continue;
    if (bidder->stopped != orders_[index].stops.value_or(helm.orders().is_stopped(bidder->name))) {
      return fmt::format("{} is {}", bidder->name, bidder->stopped ? "stopped" : "running");
    }
    for (const auto& campaign : Database::get().campaigns) {
      if (bidder->stopped || holds(*bidder, campaign->id, helm.plan().wanted(campaign->id).get()))
        continue;
      return fmt::format("{} does not hold campaign {} as planned", bidder->name, campaign->id);
    }
  }
  return std::nullopt;
}

}  // namespace crosstalk::sim
