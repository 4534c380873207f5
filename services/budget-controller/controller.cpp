#include "controller.hpp"

#include <limits>

#include "budget_link/win_notice.hpp"
#include "routes.hpp"

namespace crosstalk::controller {
namespace {

constexpr Duration catching_up_time = 15s;  // A longer wait after the start is worth a log line.

prometheus::Counter& batches(Metrics& metrics, const std::string& result) {
  return metrics.counter("batches_total", "Consumers' batches, empty ones too.",
                         {{"result", result}});
}

prometheus::Counter& gaps(Metrics& metrics, wins::Gap::Cause cause) {
  return metrics.counter("feed_gaps_total", "Places in the feed where spend may be missing.",
                         {{"cause", std::string{wins::name_of(cause)}}});
}

void log_gap(const wins::Partition& partition, const wins::Gap& gap) {
  if (gap.cause == wins::Gap::Cause::expired) {
    log::error(
        "Kafka deleted offsets {} to {} of {} partition {} before they were counted. Their "
        "spend is missing from the ledger. Run crosstalkctl gaps.",
        gap.stopped_at, gap.resumed_at - 1, partition.topic, partition.index);
  } else {
    log::error(
        "{} partition {} was made anew or cut short after it was counted up to offset {}. "
        "Counting goes on at offset {}, after any records older than the last one counted. "
        "Wins that were never read are missing from the ledger. Run crosstalkctl gaps.",
        partition.topic, partition.index, gap.stopped_at, gap.resumed_at);
  }
}

}  // namespace

Controller::Controller(Host& host, Settings settings)
    : host_{host},
      settings_{std::move(settings)},
      batches_taken_{batches(host.metrics, "taken")},
      batches_refused_{batches(host.metrics, "refused")},
      wins_booked_{host.metrics.counter("wins_booked_total", "Wins added to the ledger.")},
      feed_age_{host.metrics.gauge("feed_age_seconds",
                                   "How long ago the ledger was last known to be complete.")},
      link_{host.loop,
            {host.listen, settings_.link_port},
            host.access,
            [this](const std::string& peer, std::string_view bytes) { receive(peer, bytes); }},
      keeper_{host,
              settings_,
              leadership_,
              {.on_new_book = [this] { on_new_book(); }, .on_news = [this] { on_news(); }}} {
  for (const auto cause : {wins::Gap::Cause::expired, wins::Gap::Cause::rewritten}) {
    gaps(host.metrics, cause);  // An alert on a rise needs the zero before it.
  }
  add_routes(host.routes, leadership_, keeper_);
  add_release_route(host.routes, leadership_, std::bind_front(&Controller::release, this));
  ticker_.every(1s, [this] { each_second(); });
  each_second();
}

std::vector<std::string> Controller::problems() const {
  std::optional<std::string> problem = keeper_.problem();
  if (!problem && !leadership_.is_standby()) problem = opener_.problem();
  if (!problem) problem = ad_groups_.problem();
  return problem ? std::vector{*problem} : std::vector<std::string>{};
}

void Controller::drain(const Task& done) {
  draining_ = true;
  keeper_.finish([this, done] { foresight_.store(done); });
}

void Controller::receive(const std::string& peer, std::string_view bytes) {
  if (draining_ || bytes == budget_link::win_notice) return;
  leadership_.stand();
  if (const auto beacon = budget_link::Beacon::decode(bytes)) {
    // Its sender says nothing else until this controller leads, and should not have to wait then.
    keeper_.want_book();
    ad_groups_.want_bank();
    return link_.send(peer, leadership_.answer(*beacon).encode());
  }
  if (ad_groups::is_gate_message(bytes)) return ad_groups_.serve_gate(peer, bytes);
  std::optional<budget_link::Message> message = budget_link::decode(bytes);
  if (!message) return link_fault_.failed(budget_link::unreadable_message);
  const Now now = read_clocks();
  foresight_.follow_clock(now);
  if (auto* terms = std::get_if<budget_link::FromManager>(&message->body)) {
    note_prices(terms->terms);
    managers_.receive(peer, message->header, std::move(*terms), evidence(), now);
  } else if (const auto* batches = std::get_if<budget_link::FromConsumer>(&message->body)) {
    serve_consumer(peer, message->header, *batches, now);
  } else if (const auto* bids = std::get_if<budget_link::FromAggregator>(&message->body)) {
    serve_aggregator(peer, message->header, *bids, now);
  }
}

void Controller::serve_consumer(const std::string& peer, const budget_link::Header& header,
                                const budget_link::FromConsumer& body, Now now) {
  if (body.event == wins::Event::impression) return ad_groups_.serve_consumer(peer, header, body);
  const bool counts_wins = body.event == wins::Event::win;
  if (counts_wins && (!body.unplaced.empty() || !body.reports.empty())) keeper_.want_book();
  const budget::Book* book = keeper_.book();
  if (book == nullptr || !keeper_.has_room(body.event)) return;

  Peers::Peer& consumer = consumers_.hear(peer, header, now);
  consumer.needs_prices = counts_wins;

  budget_link::ToConsumer reply;
  for (const wins::Partition& partition : body.unplaced) {
    reply.placements.push_back(place(partition, now.wall));
  }
  for (const budget_link::Report& report : body.reports) {
    if (take(report, consumer.conversation.dated(), now.wall)) continue;
    reply.placements.push_back({report.batch.partition, book->position(report.batch.partition)});
  }
  if (counts_wins) judge(now);
  tell(peer, consumer, std::move(reply));
}

budget_link::Placement Controller::place(const wins::Partition& partition, WallTime now) {
  if (keeper_.inherit(partition, now) && partition.event == wins::Event::win) {
    log::warn("{} partition {} is new in cluster {}, and goes on from where it was in the last.",
              partition.topic, partition.index, partition.cluster);
    feed_ = {};  // It would wait for the last cluster for ever.
  }
  return {partition, keeper_.book()->position(partition)};
}

bool Controller::take(const budget_link::Report& report, std::optional<SteadyTime> sent_at,
                      WallTime now) {
  const wins::Batch& batch = report.batch;
  const bool taken = keeper_.take(batch, now);
  (taken ? batches_taken_ : batches_refused_).Increment();
  if (!taken) return false;
  if (batch.partition.event != wins::Event::win) {
    if (!batch.gaps.empty()) {
      log::warn("Records of {} were deleted before they were counted.", batch.partition.topic);
    }
    return true;
  }

  feed_.note(batch.partition, report.partition_count, report.complete_at(sent_at));

  foresight_.note_wins(batch.lines, keeper_.book()->prices(), now);
  std::int64_t wins = 0;
  for (const wins::Line& line : batch.lines) wins += line.tally.wins;
  wins_booked_.Increment(static_cast<double>(wins));
  host_.metrics
      .gauge(
          "feed_lag_records", "Records of a partition that are not counted yet.",
          {{"topic", batch.partition.topic}, {"partition", std::to_string(batch.partition.index)}})
      .Set(static_cast<double>(std::max<std::int64_t>(
          0, report.end_offset - std::max<std::int64_t>(0, batch.to.next_offset))));
  for (const wins::Gap& gap : batch.gaps) {
    gaps(host_.metrics, gap.cause).Increment();
    log_gap(batch.partition, gap);
  }
  return true;
}

void Controller::tell(const std::string& peer, Peers::Peer& consumer,
                      budget_link::ToConsumer body) {
  const budget_link::Header header = consumer.conversation.next_header(read_clocks().steady);
  if (header.whole && consumer.needs_prices) body.prices = keeper_.book()->prices().all();
  link_.send(peer, budget_link::encode({header, std::move(body)}));
}

void Controller::serve_aggregator(const std::string& peer, const budget_link::Header& header,
                                  const budget_link::FromAggregator& body, Now now) {
  if (keeper_.book() == nullptr || !foresight_.is_ready()) return;
  const budget_link::Message reply =
      foresight_.serve(peer, header, body, keeper_.book()->prices(), now);
  judge(now);
  link_.send(peer, budget_link::encode(reply));
}

std::optional<Money> Controller::release(const std::string& campaign) {
  if (!evidence()) return std::nullopt;
  const Now now = read_clocks();
  const Money released = foresight_.forecasts().release(campaign, now.wall);
  log::info("Released {} of missing spend for campaign {}", released.text(), campaign);
  foresight_.store([] {});
  judge(now);
  return released;
}

void Controller::note_prices(const std::vector<CampaignTerms>& terms) {
  if (keeper_.book() == nullptr) return;
  budget_link::ToConsumer news;
  for (const CampaignTerms& campaign : terms) {
    std::ranges::move(keeper_.book()->note_prices(campaign), std::back_inserter(news.prices));
  }
  if (news.prices.empty()) return;
  for (auto& [peer, consumer] : consumers_) {
    if (consumer.needs_prices) tell(peer, consumer, news);
  }
}

void Controller::on_new_epoch() {
  started_at_ = read_clocks().steady;
  keeper_.start_over();
  ad_groups_.start_over();
}

// A credit can hide new spend in a campaign's total, so none of these campaigns may wait.
void Controller::on_news() {
  managers_.disturb(keeper_.book()->take_touched());
  judge(read_clocks());
}

void Controller::on_new_book() {
  feed_ = {};
  consumers_ = {};
  const auto fence = keeper_.book() != nullptr ? leadership_.fence() : std::nullopt;
  foresight_.start_over(fence);
  slices_.start_over(fence);
  opener_.look_again();
  managers_.judge_all_anew();
  if (budget::Book* book = keeper_.book()) {
    managers_.for_each_terms([book](const CampaignTerms& terms) { book->note_prices(terms); });
  }
}

void Controller::each_second() {
  const Now now = read_clocks();
  const SteadyTime long_ago = now.steady - peer_silence_max;
  managers_.forget_those_silent_since(long_ago);
  consumers_.forget_those_silent_since(long_ago);

  foresight_.follow_clock(now);
  foresight_.each_second(now.steady);

  host_.metrics.gauge("gap_open", "1 while spending waits for an operator to accept a gap.")
      .Set(keeper_.has_open_gap() || ad_groups_.problem() ? 1 : 0);
  if (leadership_.is_standby()) return feed_age_.Set(std::numeric_limits<double>::quiet_NaN());

  watch_feed(now);
  if (!feed_.complete_at()) return;
  keeper_.book()->recent().forget_old(now.wall);
  if (!feed_fault_.ongoing()) keeper_.book()->age_paces();
  if (const std::optional<Evidence> known = evidence()) foresight_.learn(known->view(now));
  judge(now);
}

void Controller::watch_feed(Now now) {
  const std::optional<SteadyTime> complete_at = feed_.complete_at();
  const std::chrono::duration<double> age = now.steady - complete_at.value_or(now.steady);
  feed_age_.Set(complete_at ? age.count() : std::numeric_limits<double>::infinity());
  if (!complete_at) {
    if (now.steady - started_at_ < catching_up_time) return;
    return feed_fault_.failed(
        "nothing may spend until every partition is counted up to its end. If that does not "
        "happen soon, check impressions-consumer and Kafka.");
  }
  if (age < budget::runway_min) return feed_fault_.recovered();
  const wins::Partition slowest = feed_.slowest().value();
  feed_fault_.failed(fmt::format(
      "{} partition {} of cluster {} is not being counted in time, so campaigns will pause. "
      "Check impressions-consumer and Kafka.",
      slowest.topic, slowest.index, slowest.cluster));
}

void Controller::judge(Now now) {
  if (keeper_.book() == nullptr) return;
  foresight_.follow_clock(now);
  budget::CampaignIds touched = keeper_.book()->take_touched();
  touched.merge(foresight_.forecasts().take_touched());
  managers_.disturb(slices_.slices().take_touched());
  managers_.judge(touched, evidence(), now);
}

std::optional<Evidence> Controller::evidence() {
  const std::optional<SteadyTime> complete_at = feed_.complete_at();
  if (keeper_.book() == nullptr || !complete_at || !opener_.is_open() || !foresight_.is_ready() ||
      !slices_.is_ready() || !leadership_.leads())
    return std::nullopt;
  return Evidence{{*keeper_.book(), foresight_.forecasts(), &slices_.slices(), *complete_at,
                   foresight_.bids_complete_at()},
                  *keeper_.book(),
                  keeper_.has_open_gap()};
}

}  // namespace crosstalk::controller
