#include "bid_watch.hpp"

#include <limits>
#include <random>

#include "budget_link/client.hpp"

namespace crosstalk::aggregator {
namespace {

constexpr Duration report_delay = 25ms;
constexpr Duration idle_survey_period = 2s;
constexpr Duration idle_after = 10s;
// Of older bids, under one in a hundred is still in flight even in the slowest traffic.
constexpr Duration look_back = 30min;
constexpr Duration wins_lag = 100ms;
constexpr int polls_per_turn = 16;  // Then the loop's other work gets a turn.

flight::Auction auction_of(const wins::Win& record) {
  return {record.campaign, record.creative, record.request};
}

}  // namespace

BidWatch::Settings BidWatch::Settings::read(Config& config) {
  const flight::Caps caps;
  return {.is_on = config.flag("budget.prediction", true),
          .kafka = kafka::Settings::read(config),
          .controllers = budget_link::read_addresses(config),
          .group = config.text("aggregator.group", "crosstalk-spend-aggregator"),
          .bids_topic = kafka::read_topic(config, "consumer.bids_topic", "bids"),
          .wins_topic = kafka::read_topic(config, "consumer.wins_topic", "wins"),
          .caps = {.watched_bids = static_cast<std::size_t>(config.integer(
                       "aggregator.watched_bids_max", static_cast<std::int64_t>(caps.watched_bids),
                       1'000, 100'000'000))}};
}

BidWatch::BidWatch(Host& host, Settings settings)
    : host_{host},
      settings_{std::move(settings)},
      bids_counted_{host.metrics.counter("bids_tracked_total", "Records of the topic of bids.",
                                         {{"result", "counted"}})},
      bids_skipped_{host.metrics.counter("bids_tracked_total", "Records of the topic of bids.",
                                         {{"result", "unusable"}})},
      bids_watched_{
          host.metrics.gauge("bids_watched", "Sampled bids, whose wins show the delays.")},
      link_{host, settings_.controllers, [this](std::string_view bytes) { receive(bytes); }} {
  heartbeat_.every(budget_link::heartbeat_period, [this] { beat(); });
  survey();
}

std::vector<std::string> BidWatch::problems() const {
  if (!topic_) return {"Kafka is not answering about the topic of bids."};
  if (!is_assigned_ || !wins_read_since_)
    return {"The bids' consumer groups have not given out their partitions."};
  if (link_.refused()) return {"budget-controller refuses the password."};
  return {};
}

void BidWatch::beat() {
  const Now now = read_clocks();
  if (clock_.step(now)) {  // The sample's ages are wrong now.
    report();
    tracker_ = flight::Tracker{settings_.caps};
    if (wins_read_since_) wins_read_since_ = now.wall;
    wins_behind_at_.reset();
  } else if (topic_) {
    // While Kafka is away, a bid without a win proves nothing.
    tracker_.age_to(std::min(wins_behind_at_.value_or(now.wall - wins_lag), surveyed_at_.wall));
  }
  bids_watched_.Set(static_cast<double>(tracker_.watched_count()));
  const bool is_idle = topic_ && now.steady > last_bid_at_ + idle_after;
  if (!is_idle || now.steady >= surveyed_at_.steady + idle_survey_period) survey();
  read_bids();
  read_wins();
}

void BidWatch::survey() {
  if (std::exchange(is_asking_kafka_, true)) return;
  worker_.post([this, asked_at = read_clocks(), is_first = !bids_] {
    std::optional<kafka::Survey> survey;
    try {
      if (is_first) {
        cluster_.create_topic(settings_.bids_topic);
        cluster_.create_topic(settings_.wins_topic);
      }
      survey = cluster_.survey(settings_.bids_topic);
      kafka_fault_.recovered();
    } catch (const std::runtime_error& failure) {
      kafka_fault_.failed(failure.what());
    }
    host_.loop.post([this, asked_at, survey] {
      is_asking_kafka_ = false;
      topic_ = survey;
      if (!survey) return;
      surveyed_at_ = asked_at;
      cluster_id_ = survey->cluster_id;
      for (auto& [index, share] : shares_) {
        if (index < std::ssize(survey->end_offsets))
          share.freshness.note_end(survey->end_offsets[index], asked_at.steady);
      }
      if (!bids_) start_readers();
      report();
    });
  });
}

void BidWatch::start_readers() {
  const auto assign_bids = [this](const std::vector<std::int32_t>& partitions) {
    shares_.clear();
    for (const std::int32_t index : partitions) shares_[index];
    placed_after_ = conversation_.last_sent();
    is_assigned_ = true;
    report();
  };
  bids_.emplace(host_.loop, settings_.kafka.in_group(settings_.group, "bids"), "",
                settings_.bids_topic,
                kafka::Reader::Listener{[this] { read_bids(); }, assign_bids,
                                        [this] {
                                          shares_.clear();
                                          is_assigned_ = false;
                                        }});

  // A win can be in any partition, so each aggregator reads them all.
  const auto assign_wins = [this](const std::vector<std::int32_t>& partitions) {
    std::map<std::int32_t, std::int64_t> offsets;
    for (const std::int32_t index : partitions) offsets[index] = kafka::Reader::before_end(1);
    wins_->read_from(offsets);
  };
  const std::string own = fmt::format("wins-{:08x}", std::random_device{}());
  wins_.emplace(host_.loop, settings_.kafka.in_group(settings_.group, own), "",
                settings_.wins_topic,
                kafka::Reader::Listener{[this] { read_wins(); }, assign_wins,
                                        [this] { wins_read_since_.reset(); }});
}

void BidWatch::read_bids() {
  for (int turn = 0; bids_ && turn < polls_per_turn; ++turn) {
    const std::span<const kafka::Event> events = bids_->poll();
    if (events.empty()) return;
    const Now now = read_clocks();
    for (const kafka::Event& event : events) {
      const auto share = shares_.find(event.partition);
      if (share != shares_.end() && share->second.reported_to) count(event, share->second, now);
    }
    if (!std::exchange(report_is_due_, true))
      next_report_.after(report_delay, [this] { report(); });
  }
  if (bids_) next_bids_.after(0ms, [this] { read_bids(); });
}

void BidWatch::count(const kafka::Event& event, Share& share, Now now) {
  if (event.is_end) {
    share.read_to = event.offset;
    return;
  }
  // A bidder's clock can be wrong, but the bid was not in Kafka when we last had all there was.
  const std::optional<SteadyTime> complete_at = share.freshness.complete_at(share.read_to);
  const WallTime earliest = now.wall - (complete_at ? now.steady - *complete_at : look_back);
  const WallTime time =
      event.time > WallTime{} ? std::clamp(event.time, earliest, now.wall) : now.wall;
  share.read_to = event.offset + 1;
  last_bid_at_ = now.steady;

  const wins::Win* bid = bid_parser_.parse(event.value);
  if (bid == nullptr || !tracker_.count_bid(auction_of(*bid), time))
    return bids_skipped_.Increment();
  bids_counted_.Increment();
  if (wins_read_since_ && time >= *wins_read_since_ &&
      now.wall - time <= flight::watchable_age_max) {
    tracker_.watch_bid(auction_of(*bid), time);
  }
}

void BidWatch::read_wins() {
  for (int turn = 0; wins_ && turn < polls_per_turn; ++turn) {
    const std::span<const kafka::Event> events = wins_->poll();
    if (events.empty()) return;
    const WallTime now = read_clocks().wall;
    for (const kafka::Event& event : events) {
      if (event.is_end) {
        wins_read_since_ = wins_read_since_.value_or(now);
        wins_behind_at_.reset();
        continue;
      }
      // When we read it, so that no other clock is involved, and any lag counts as delay.
      wins_behind_at_ = wins_behind_at_.value_or(now);
      if (const wins::Win* win = win_parser_.parse(event.value))
        tracker_.note_win(auction_of(*win), now);
    }
    if (wins_behind_at_)
      wins_behind_at_ =
          std::clamp(events.back().time, *wins_behind_at_, std::max(*wins_behind_at_, now));
  }
  if (wins_) next_wins_.after(0ms, [this] { read_wins(); });
}

void BidWatch::report() {
  report_is_due_ = false;
  next_report_.cancel();
  if (shares_.empty() || !topic_) return;
  const Now now = read_clocks();
  budget_link::FromAggregator body{
      .partition_count = static_cast<std::int32_t>(topic_->end_offsets.size()),
      .sightings = tracker_.take_news(now.wall)};
  for (auto& [index, share] : shares_) {
    const std::optional<SteadyTime> complete_at = share.freshness.complete_at(share.read_to);
    body.reaches.push_back({{cluster_id_, settings_.bids_topic, index},
                            share.reported_to,
                            share.read_to,
                            complete_at ? std::optional{now.steady - *complete_at} : std::nullopt});
    if (share.reported_to) share.reported_to = share.read_to;
  }
  link_.send(budget_link::encode({conversation_.next_header(now.steady), std::move(body)}));
}

void BidWatch::receive(std::string_view bytes) {
  const std::optional<budget_link::Message> message = budget_link::decode(bytes);
  const auto* body = message ? std::get_if<budget_link::ToAggregator>(&message->body) : nullptr;
  if (body == nullptr) return link_fault_.failed(budget_link::unreadable_message);
  link_fault_.recovered();
  conversation_.accept(message->header, read_clocks().steady);
  if (body->offsets.empty() || conversation_.answered() <= placed_after_) return;

  placed_after_ = std::numeric_limits<std::int64_t>::max();
  worker_.post([this, held = body->offsets] {
    std::vector<std::int64_t> recent;
    try {
      recent = cluster_.offsets_at(settings_.bids_topic, read_clocks().wall - look_back);
    } catch (const std::runtime_error& failure) {
      kafka_fault_.failed(failure.what());
    }
    host_.loop.post([this, held, recent] { place(held, recent); });
  });
}

void BidWatch::place(const std::vector<budget_link::Offset>& held,
                     const std::vector<std::int64_t>& recent) {
  placed_after_ = conversation_.last_sent();
  tracker_.take_news(read_clocks().wall);  // Those bids are read again.
  for (auto& [index, share] : shares_) share = {};
  std::map<std::int32_t, std::int64_t> starts;
  for (const auto& [index, offset] : held) {
    if (!shares_.contains(index) || index >= std::ssize(recent)) continue;
    starts[index] = std::max(offset, recent[index]);
    shares_[index] = {offset, starts[index]};
  }
  bids_->read_from(starts);
  survey();
}

}  // namespace crosstalk::aggregator
