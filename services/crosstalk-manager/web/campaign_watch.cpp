#include "campaign_watch.hpp"

#include <algorithm>
#include <utility>

#include "api/json.hpp"
#include "campaign/pacing.hpp"

namespace crosstalk::manager {
namespace {

using api::Json;
using campaign::Campaign;

constexpr std::size_t measured_per_survey_max = 2500;
constexpr std::size_t platform_points_max = 2000;
constexpr std::size_t creatives_shown_max = 200;

Json describe_creative(const campaign::Creative& creative, const fleet::Situation& situation) {
  const auto [state, reason] = console::condition_of(creative, situation);
  const auto& [total, daily, hourly] = creative.limits;
  return {{"id", creative.id},
          {"adtype", name_of(creative.kind)},
          {"state", name_of(state)},
          {"reason", reason},
          {"price", api::cpm(creative.price)},
          {"hasDeals", creative.has_deals},
          {"limits",
           {{"total", api::amount(total)},
            {"daily", api::amount(daily)},
            {"hourly", api::amount(hourly)}}}};
}

Json paced_period(const Campaign& campaign) {
  const auto limit = paced_limit(campaign);
  if (limit == nullptr) return {};
  if (limit == &Limits::total) return "total";
  return limit == &Limits::daily ? "daily" : "hourly";
}

Json describe_holders(const Parts& parts, const std::string& id) {
  int holding = 0;
  int unconfirmed = 0;
  int failed = 0;
  for (const auto& [name, bidder] : parts.bidders()) {
    const fleet::Difference left = bidder.holdings().difference(id);
    if (bidder.holdings().contains(id)) ++holding;
    if (!left.prices.empty() || left.weights || left.reload != fleet::Reload::none) ++unconfirmed;
    if (bidder.has_failed_to_load(id) || bidder.holdings().missing_list(id)) ++failed;
  }
  return {{"holding", holding}, {"unconfirmed", unconfirmed}, {"failed", failed}};
}

}  // namespace

CampaignWatch::CampaignWatch(const Parts& parts, Viewers& viewers)
    : parts_{parts}, board_{parts.loop, viewers, "campaigns"} {}

void CampaignWatch::on_campaigns(const fleet::Campaigns& campaigns) {
  const WallTime now = read_clocks().wall;
  unreadable_count_ = 0;
  for (const auto& campaign : campaigns) {
    if (campaign->runnable && !campaign->problems.empty()) ++unreadable_count_;
    const Campaign* before = parts_.plan.find(campaign->id);
    if (before == campaign.get()) continue;
    touch(campaign->id);
    conditions_.forget(campaign->id);
    if (before != nullptr)
      board_.note(campaign->id, console::describe_edit(*before, *campaign), now);
  }
  unmeasured_count_ = campaigns.size();
}

bool CampaignWatch::survey(bool is_watched, std::vector<std::string> focus, Task done) {
  if (done_) return false;
  done_ = std::move(done);
  to_measure_ = std::move(focus);
  // The answer comes once the latest edits are judged, so a review sees no state in between.
  parts_.budgets.ask({budget::SpendQuery{}}, [this, is_watched](const auto& outlays) {
    const bool is_known = outlays && !outlays->empty();
    on_platform(is_known ? std::optional{outlays->front()} : std::nullopt, is_watched);
    for (const auto& [id, landing] : conditions_.landings()) touch(id);
    to_review_ = std::exchange(touched_, {});
    review_some();
  });
  return true;
}

void CampaignWatch::on_platform(const std::optional<budget::Outlay>& outlay, bool is_watched) {
  const WallTime now = read_clocks().wall;
  const fleet::Campaigns& campaigns = parts_.plan.campaigns();
  const auto before = std::exchange(platform_, outlay);
  if (!platform_) return to_measure_.clear();
  platform_history_.add(now, *platform_, platform_points_max);
  platform_->rate = {platform_history_.per_minute(now)};

  if (before && console::has_moved(*before, *platform_)) spent_at_ = now;
  // Rates take a while to fall to zero.
  if (!before || now - spent_at_ <= console::History::rate_window + console::History::step) {
    unmeasured_count_ = campaigns.size();
  }
  if (unmeasured_count_ == 0 && !is_watched) return board_.stand_still(now);
  const std::size_t count = std::min(campaigns.size(), measured_per_survey_max);
  for (std::size_t taken = 0; taken < count; ++taken) {
    to_measure_.push_back(campaigns[next_++ % campaigns.size()]->id);
  }
  unmeasured_count_ -= std::min(unmeasured_count_, count);
}

void CampaignWatch::review_some() {
  const WallTime now = read_clocks().wall;
  for (std::size_t taken = 0; taken < rows_per_turn && !to_review_.empty(); ++taken) {
    const std::string id = std::move(to_review_.extract(to_review_.begin()).value());
    const Campaign* campaign = parts_.plan.find(id);
    if (campaign == nullptr) {
      board_.remove(id);
      conditions_.forget(id);
      continue;
    }
    const std::optional<std::string> weights = parts_.orders.weights(id);
    const auto tuning = [&]() -> std::string {
      return weights->empty() ? "Weights removed." : "Weights set to " + *weights + '.';
    };
    board_.describe(id,
                    {campaign->name, conditions_.of(parts_.plan.situation(*campaign, now)),
                     campaign->limits, campaign->pacing, weights ? tuning() : ""},
                    now);
  }
  board_.publish();
  if (!to_review_.empty()) return parts_.loop.post([this] { review_some(); });
  if (parts_.catalog.loaded() && board_.size() >= parts_.plan.campaigns().size())
    board_.set_filled();
  measure_some();
}

// In small questions, one after the other, so that the controller is not held up either.
void CampaignWatch::measure_some() {
  if (to_measure_.empty()) return std::exchange(done_, {})();
  std::vector<budget::SpendQuery> queries;
  for (; queries.size() < rows_per_turn && !to_measure_.empty(); to_measure_.pop_back()) {
    queries.push_back({.campaign = std::move(to_measure_.back())});
  }
  parts_.budgets.ask(queries, [this, queries](const auto& outlays) {
    if (outlays && outlays->size() == queries.size()) {
      const WallTime now = read_clocks().wall;
      for (std::size_t at = 0; at < queries.size(); ++at) {
        board_.measure(queries[at].campaign, (*outlays)[at], now);
      }
      board_.publish();
    } else {
      to_measure_.clear();
      unmeasured_count_ = parts_.plan.campaigns().size();
    }
    measure_some();
  });
}

void CampaignWatch::describe(const std::string& id,
                             std::function<void(const std::string&)> done) const {
  const Campaign* campaign = parts_.plan.find(id);
  if (campaign == nullptr) return;
  const fleet::Situation situation = parts_.situation(*campaign);
  Json detail{{"topic", "/campaigns/" + id},
              {"time", epoch_ms(situation.now)},
              {"timeline", api::verbatim(board_.timeline_of(id))},
              {"weights", parts_.orders.weights(id).value_or("")},
              {"paced", paced_period(*campaign)},
              {"bidders", describe_holders(parts_, id)},
              {"creativeCount", campaign->creatives.size()},
              {"creatives", Json::array()},
              {"noBids", Json::array()}};
  for (const fleet::NoBid& each : parts_.no_bids.of(id)) {
    detail["noBids"].push_back({{"creative", each.creative},
                                {"exchange", each.exchange},
                                {"reason", each.reason},
                                {"count", each.count},
                                {"time", epoch_ms(each.last_seen)}});
  }
  std::vector<budget::SpendQuery> queries;
  for (const campaign::Creative& creative : campaign->creatives) {
    if (queries.size() == creatives_shown_max) break;
    detail["creatives"].push_back(describe_creative(creative, situation));
    queries.push_back({id, creative.id, creative.kind});
  }
  // The reasons matter most when the controller is away, so they do not wait for it then.
  if (!parts_.budgets.current()) return done(api::dump(detail));
  parts_.budgets.ask(
      queries, [detail = std::move(detail), done = std::move(done)](const auto& outlays) mutable {
        for (std::size_t at = 0; outlays && at < outlays->size(); ++at) {
          detail["creatives"][at]["figures"] = api::verbatim(console::figures_json((*outlays)[at]));
        }
        done(api::dump(detail));
      });
}

}  // namespace crosstalk::manager
