#include "consumer.hpp"

#include <algorithm>

#include "daemon/address_list.hpp"

namespace crosstalk::consumer {
namespace {

// A batch leaves as soon as the fetched records are counted, unless many more wait in Kafka. Such a
// backlog is folded for longer, up to a size that the link can carry.
constexpr std::int64_t backlog_records_min = 2'000;
constexpr Duration folding_time_max = 200ms;
constexpr std::size_t folded_records_max = 200'000;

constexpr int polls_per_turn = 16;  // Then the loop's other work gets a turn.
constexpr std::int64_t unanswered_messages_max = 32;
constexpr Duration answer_patience = 3s;

// No campaign's permit depends on how fresh the other topics are.
constexpr Duration leisurely_heartbeat_period = 1s;

Duration survey_period(wins::Event event) {
  if (event == wins::Event::win) return 0s;
  return event == wins::Event::impression ? 3s : 30s;
}

}  // namespace

Consumer::Consumer(Host& host, Settings settings)
    : host_{host},
      settings_{std::move(settings)},
      outcomes_{host.metrics, settings_.event},
      link_{host, settings_.controllers, [this](std::string_view bytes) { receive(bytes); }},
      brokers_{host.loop, settings_} {
  heartbeat_.every(settings_.event == wins::Event::win ? budget_link::heartbeat_period
                                                       : leisurely_heartbeat_period,
                   [this] { beat(); });
  survey();
}

std::vector<std::string> Consumer::problems() const {
  std::vector<std::string> problems;
  if (!kafka_answers_) problems.emplace_back("Kafka is not answering, or lacks the topic.");
  if (!assigned_) problems.emplace_back("The consumer group has not given out its partitions.");
  if (dead_letters_failed_) problems.emplace_back("The dead-letter topic cannot be written.");
  if (link_.refused()) problems.emplace_back("budget-controller refuses the password.");
  return problems;
}

void Consumer::beat() {
  if (awaiting_answer_since_ && read_clocks().steady - *awaiting_answer_since_ > answer_patience) {
    link_fault_.failed(fmt::format("{} is down or has no ledger yet, so {}s wait in Kafka.",
                                   text_of(settings_.controllers), name_of(settings_.event)));
    awaiting_answer_since_.reset();
    drop_counters();
  }
  const bool survey_is_due =
      !kafka_answers_ || read_clocks().steady - surveyed_at_ >= survey_period(settings_.event);
  // A survey ends in a report, but the controller must hear from us even if it hangs.
  surveying_ || !survey_is_due ? report() : survey();
  read();
}

void Consumer::survey() {
  if (std::exchange(surveying_, true)) return;
  brokers_.survey([this, asked_at = read_clocks().steady](std::optional<kafka::Survey> survey,
                                                          const Rewrites& rewrites) {
    surveying_ = false;
    surveyed_at_ = asked_at;
    kafka_answers_ = survey.has_value();
    if (survey) on_survey(*survey, asked_at);
    on_rewrites(rewrites);
    report();
  });
}

void Consumer::on_survey(const kafka::Survey& survey, SteadyTime asked_at) {
  if (std::exchange(topic_, survey).cluster_id != survey.cluster_id) drop_counters();
  for (auto& [index, share] : shares_) {
    // An older survey cannot vouch for what a previous owner has counted since.
    if (index < std::ssize(survey.end_offsets) && asked_at >= share.placed_at) {
      share.freshness.note_end(survey.end_offsets[index], asked_at);
    }
  }
  if (reader_) return;
  reader_.emplace(
      host_.loop, settings_.kafka, settings_.group, settings_.topic,
      kafka::Reader::Listener{.on_readable = [this] { read(); },
                              .on_assigned = [this](const auto& partitions) { assign(partitions); },
                              .on_revoked =
                                  [this] {
                                    assigned_ = false;
                                    shares_.clear();
                                  }});
}

void Consumer::on_rewrites(const Rewrites& rewrites) {
  bool must_seek = false;
  for (const std::int32_t index : rewrites.partitions) {
    const auto share = shares_.find(index);
    if (share == shares_.end() || !share->second.counter) continue;
    if (gap_reported_at_[index] < rewrites.since) share->second.counter->doubt();
    must_seek |= share->second.counter->must_seek();
  }
  if (must_seek) seek();
}

void Consumer::assign(const std::vector<std::int32_t>& partitions) {
  log::info("Reading {} partition(s) of {}", partitions.size(), settings_.topic);
  assigned_ = true;
  dead_letters_failed_ = false;
  shares_.clear();
  for (const std::int32_t index : partitions) {
    shares_[index].renewed_after = conversation_.last_sent();
  }
  report();
}

void Consumer::drop_counters() {
  bool was_reading = false;
  for (auto& [index, share] : shares_) {
    if (!share.counter) continue;
    share.counter.reset();
    share.renewed_after = conversation_.last_sent();
    was_reading = true;
  }
  if (was_reading) seek();
}

void Consumer::seek() {
  std::map<std::int32_t, std::int64_t> offsets;
  for (auto& [index, share] : shares_) {
    if (share.counter) offsets[index] = share.counter->take_cursor();
  }
  reader_->read_from(offsets);
}

void Consumer::read() {
  if (!reader_ || writing_dead_letters_) return;
  const bool is_counting = std::ranges::any_of(
      shares_, [](const auto& entry) { return entry.second.counter.has_value(); });
  if (is_counting &&
      conversation_.last_sent() - conversation_.answered() > unanswered_messages_max) {
    return;
  }
  for (int turn = 0; turn < polls_per_turn; ++turn) {
    const std::span<const kafka::Event> events = reader_->poll();
    if (events.empty()) {
      if (unreported_ > 0 && settings_.is_spend() && !has_backlog()) report();
      return;
    }
    count(events);
    if (unreported_ == 0) next_report_.after(folding_time_max, [this] { report(); });
    unreported_ += events.size();
  }
  if (unreported_ >= folded_records_max) report();
  next_read_.after(0ms, [this] { read(); });
}

void Consumer::count(std::span<const kafka::Event> events) {
  const WallTime now = read_clocks().wall;
  bool must_seek = false;
  while (!events.empty()) {
    const std::int32_t index = events.front().partition;
    const std::span run{events.begin(), std::ranges::find_if(events, [index](const auto& event) {
                          return event.partition != index;
                        })};
    events = events.subspan(run.size());
    const auto share = shares_.find(index);
    if (share == shares_.end() || !share->second.counter) continue;

    wins::Counter& counter = *share->second.counter;
    const std::int64_t first_kept = reader_->extent(index).first;
    std::vector<wins::Record> records;
    records.reserve(run.size());
    for (const kafka::Event& event : run) {
      if (event.is_end) {
        counter.take(std::exchange(records, {}), first_kept, now);
        counter.reach_end(event.offset, first_kept);
      } else {
        records.push_back({event.offset, event.time, event.value});
      }
    }
    counter.take(records, first_kept, now);
    must_seek |= counter.must_seek();
  }
  if (must_seek) seek();
}

bool Consumer::has_backlog() const {
  return std::ranges::any_of(shares_, [this](const auto& entry) {
    const auto& [index, share] = entry;
    const std::int64_t counted_to = share.counter ? share.counter->counted_to() : -1;
    return counted_to >= 0 && reader_->extent(index).end - counted_to >= backlog_records_min;
  });
}

void Consumer::report() {
  if (writing_dead_letters_) return;
  unreported_ = 0;
  next_report_.cancel();

  const SteadyTime now = read_clocks().steady;
  budget_link::FromConsumer body{.event = settings_.event};
  std::vector<DeadLetters> dead;
  for (auto& [index, share] : shares_) {
    if (!share.counter) {
      body.unplaced.push_back({topic_.cluster_id, settings_.topic, index, settings_.event});
      continue;
    }
    wins::Cut cut = share.counter->cut();
    outcomes_.add(cut, now);
    if (!cut.batch.gaps.empty()) gap_reported_at_[index] = now;
    if (!cut.dead_letters.empty()) {
      dead.push_back({cut.batch.partition, std::move(cut.dead_letters)});
    }
    const auto complete_at = share.freshness.complete_at(share.counter->counted_to());
    body.reports.push_back({std::move(cut.batch),
                            static_cast<std::int32_t>(topic_.end_offsets.size()),
                            share.freshness.end_offset(),
                            complete_at ? std::optional{now - *complete_at} : std::nullopt});
  }
  if (dead.empty()) return send(std::move(body), now);

  writing_dead_letters_ = true;
  brokers_.write(std::move(dead), [this, body = std::move(body), now](bool written) {
    writing_dead_letters_ = false;
    dead_letters_failed_ = !written;
    if (!written) return drop_counters();
    send(body, now);
    read();
  });
}

void Consumer::send(budget_link::FromConsumer body, SteadyTime cut_at) {
  const SteadyTime now = read_clocks().steady;
  for (budget_link::Report& report : body.reports) {
    if (report.complete_age) *report.complete_age += now - cut_at;
  }
  link_.send(budget_link::encode({conversation_.next_header(now), std::move(body)}));
  if (!awaiting_answer_since_) awaiting_answer_since_ = now;
}

void Consumer::receive(std::string_view bytes) {
  const std::optional<budget_link::Message> message = budget_link::decode(bytes);
  const auto* body = message ? std::get_if<budget_link::ToConsumer>(&message->body) : nullptr;
  if (body == nullptr) return link_fault_.failed(budget_link::unreadable_message);
  link_fault_.recovered();

  const SteadyTime now = read_clocks().steady;
  awaiting_answer_since_.reset();
  // Without every price, a bad win could become a dead letter for no reason.
  if (!conversation_.accept(message->header, now)) return drop_counters();
  for (const wins::CreativePrice& price : body->prices) prices_.set(price);

  bool placed = false;
  for (const auto& [partition, position] : body->placements) {
    const auto found = shares_.find(partition.index);
    if (found == shares_.end() || conversation_.answered() <= found->second.renewed_after) continue;
    if (partition.cluster != topic_.cluster_id) continue;  // Asked before the cluster changed.
    Share& share = found->second;
    share.counter.emplace(partition, position, settings_.rules, prices_);
    share.freshness = {};
    share.renewed_after = conversation_.last_sent();
    share.placed_at = now;
    placed = true;
  }
  if (placed) {
    seek();
    survey();
  }
  read();
}

}  // namespace crosstalk::consumer
