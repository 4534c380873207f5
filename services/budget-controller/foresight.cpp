#include "foresight.hpp"

#include <limits>

namespace crosstalk::controller {
namespace {

constexpr Duration store_period_min = 10s;
constexpr Duration store_period_max = 5min;
constexpr Duration store_time_per_creative = 10ms;
constexpr std::size_t campaigns_copied_per_turn = 500;
constexpr Duration bids_late_after = 10s;

}  // namespace

Foresight::Foresight(Host& host, const Settings& settings)
    : settings_{settings},
      metrics_{host.metrics},
      copier_{host.loop},
      database_{host.loop, settings.login} {
  report_losses();
}

void Foresight::start_over(std::optional<election::Fence> fence) {
  ++generation_;
  fence_ = std::move(fence);
  is_loaded_ = false;
  forecasts_.emplace();
  positions_.clear();
  copier_.cancel();
  copied_ = {};
  must_copy_all_ = false;
  feed_ = {};
  if (fence_ && settings_.predicts) load();
}

budget_link::Message Foresight::serve(const std::string& peer, const budget_link::Header& header,
                                      const budget_link::FromAggregator& body,
                                      const wins::Prices& prices, Now now) {
  budget_link::Conversation& conversation = aggregators_.hear(peer, header, now).conversation;
  const std::optional<SteadyTime> sent_at = conversation.dated();

  budget_link::ToAggregator reply;
  const bool continues = std::ranges::all_of(body.reaches, [this](const budget_link::Reach& reach) {
    return reach.from == position(reach.partition);
  });
  for (const budget_link::Reach& reach : body.reaches) {
    if (!continues) {
      reply.offsets.push_back({reach.partition.index, position(reach.partition)});
      continue;
    }
    positions_[reach.partition] = reach.to;
    const bool is_dated = sent_at && reach.complete_age;
    feed_.note(reach.partition, body.partition_count,
               is_dated ? std::optional{*sent_at - *reach.complete_age} : std::nullopt);
  }
  if (continues && settings_.predicts) {
    const WallTime sent = now.wall - (now.steady - sent_at.value_or(now.steady));
    for (const flight::Sighting& sighting : body.sightings) forecasts_->add(sighting, prices, sent);
  }
  return {conversation.next_header(now.steady), std::move(reply)};
}

void Foresight::note_wins(const std::vector<wins::Line>& lines, const wins::Prices& prices,
                          WallTime now) {
  if (!is_loaded_) return;
  for (const wins::Line& line : lines) forecasts_->add(line, prices, now);
}

void Foresight::learn(const budget::View& view) {
  forecasts_->learn(view);
  report_losses();
}

void Foresight::follow_clock(Now now) {
  if (const std::optional<Duration> step = clock_.step(now)) forecasts_->shift(*step);
}

void Foresight::each_second(SteadyTime now) {
  aggregators_.forget_those_silent_since(now - peer_silence_max);
  const std::optional<SteadyTime> complete_at = feed_.complete_at();
  metrics_
      .gauge("bids_age_seconds", "How long ago the bids in flight were last known to be complete.")
      .Set(complete_at ? budget::seconds(now - *complete_at)
                       : std::numeric_limits<double>::infinity());
  if (complete_at && now - *complete_at > bids_late_after) {
    bids_fault_.failed(
        "spend in flight is estimated from the wins alone, which is less exact. Check "
        "spend-aggregator.");
  } else {
    bids_fault_.recovered();
  }

  if (!fence_ || !settings_.predicts || database_.pending() > 0) return;
  if (!is_loaded_) return load();
  if (now < store_at_) return;
  store_at_ = now + store_period_max;
  copy_then_store(forecasts_->campaigns().size() / campaigns_copied_per_turn);
}

// A little at a time, so that no pause waits for it. store() copies again what changes meanwhile.
void Foresight::copy_then_store(std::size_t turns) {
  if (turns == 0) return store([] {});
  copy(campaigns_copied_per_turn);
  copier_.after(1ms, [this, turns] { copy_then_store(turns - 1); });
}

void Foresight::copy(std::size_t campaigns_max) {
  std::ranges::move(forecasts_->take_unstored(std::exchange(must_copy_all_, false), campaigns_max),
                    std::back_inserter(copied_.creatives));
}

void Foresight::store(const Task& done) {
  if (!is_loaded_) return done();
  copier_.cancel();
  copy(SIZE_MAX);
  notebook::Pages pages = std::exchange(copied_, {});
  pages.positions = positions_;
  store_at_ =
      read_clocks().steady + std::clamp(store_time_per_creative * std::ssize(pages.creatives),
                                        store_period_min, store_period_max);
  if (pages.creatives.empty()) return done();
  database_.run(
      [fence = fence_.value(), pages = std::move(pages)](mysql::Connection& connection) {
        notebook::write_pages(connection, fence, pages);
      },
      [this, done](const mysql::Background::Fault& fault) {
        fault ? store_fault_.failed(*fault) : store_fault_.recovered();
        must_copy_all_ |= fault.has_value();
        done();
      });
}

void Foresight::load() {
  const auto pages = std::make_shared<notebook::Pages>();
  database_.run(
      [fence = fence_.value(), pages](mysql::Connection& connection) {
        notebook::prepare(connection);
        *pages = notebook::read_pages(connection, fence, read_clocks().wall);
      },
      [this, pages, generation = generation_](const mysql::Background::Fault& fault) {
        if (fault) return store_fault_.failed(*fault);
        store_fault_.recovered();
        if (generation != generation_) return;
        const Now now = read_clocks();
        for (auto& creative : pages->creatives) forecasts_->restore(std::move(creative), now.wall);
        positions_ = std::move(pages->positions);
        store_at_ = now.steady + store_period_min;
        is_loaded_ = true;
      });
}

void Foresight::report_losses() {
  std::set<std::string> losing;
  std::set<std::string> winless;
  Money sum;
  for (const auto& [id, campaign] : forecasts_->campaigns()) {
    for (const auto& [creative, forecaster] : campaign.creatives) {
      if (forecaster.never_wins() && winless.insert(id).second && !winless_.contains(id)) {
        log::warn(
            "Campaign {} has bid many times without a win. If the exchange does bill it, its "
            "notices are not arriving, and nothing holds it to its budget.",
            id);
      }
      const Money missing = forecaster.knowledge().loss.missing.total;
      if (missing <= Money{}) continue;
      sum += missing;
      if (!losing.insert(id).second || losing_.contains(id)) continue;
      log::error(
          "Campaign {} bids on, but far fewer wins come than it has had. Its notices may be "
          "getting lost, so the estimate counts against its budget. Compare with the exchange's "
          "figures, then run: crosstalkctl release {}",
          id, id);
    }
  }
  losing_ = std::move(losing);
  winless_ = std::move(winless);
  metrics_
      .gauge("campaigns_without_wins",
             "Campaigns with a creative that has bid 10,000 times in vain.")
      .Set(static_cast<double>(winless_.size()));
  metrics_.gauge("missing_spend", "Spend that is charged for notices that seem to be lost.")
      .Set(budget::nanos(sum) / 1e9);
}

std::int64_t Foresight::position(const wins::Partition& partition) const {
  const auto found = positions_.find(partition);
  return found == positions_.end() ? -1 : found->second;
}

}  // namespace crosstalk::controller
