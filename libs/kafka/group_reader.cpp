#include "kafka/group_reader.hpp"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "core/text.hpp"
#include "kafka/doorbell.hpp"
#include "kafka/handle.hpp"

namespace crosstalk::kafka {
namespace {

constexpr std::size_t events_per_poll = 256;

const Properties reader_defaults{
    // A broker answers as soon as it has a record. This only bounds the wait for an end.
    {"fetch.wait.max.ms", "250"},
    {"fetch.error.backoff.ms", "100"},
    {"queued.max.messages.kbytes", "8192"},  // Records are still in the cache when they are read.
    // The shortest that brokers allow by default: a killed member is replaced this soon.
    {"session.timeout.ms", "6000"},
    {"heartbeat.interval.ms", "500"},
    {"topic.metadata.refresh.interval.ms", "2000"},  // Finds added partitions.
};

const Properties reader_fixed{
    {"auto.offset.reset", "earliest"},          {"enable.auto.commit", "false"},
    {"enable.auto.offset.store", "false"},      {"enable.partition.eof", "true"},
    {"partition.assignment.strategy", "range"},  // Revokes everything at each rebalance.
};

std::size_t number_in(const rd_kafka_conf_t& conf, const char* name) {
  std::array<char, 32> text{};
  std::size_t size = text.size();
  rd_kafka_conf_get(&conf, name, text.data(), &size);
  return parse_number<std::size_t>(text.data()).value();
}

// Tells when librdkafka's queue may have been full since it was last empty.
class Burst {
 public:
  Burst() = default;
  explicit Burst(const rd_kafka_conf_t& conf)
      : full_records_{number_in(conf, "queued.min.messages")},
        full_bytes_{number_in(conf, "queued.max.messages.kbytes") * 1000} {}

  void add(const rd_kafka_message_t& message) {
    ++records_;
    bytes_ += message.len + message.key_len;
  }
  bool end_and_tell_if_full() {
    const bool was_full = records_ >= full_records_ || bytes_ >= full_bytes_;
    records_ = bytes_ = 0;
    return was_full;
  }

 private:
  std::size_t full_records_ = 0;
  std::size_t full_bytes_ = 0;
  std::size_t records_ = 0;
  std::size_t bytes_ = 0;
};

// librdkafka aborts if it is told to stop a partition that it is still stopping. That takes its
// main thread two steps, and each of these questions waits in the same queue as they do.
rd_kafka_resp_err_t assign_in_turn(rd_kafka_t* handle,
                                   const rd_kafka_topic_partition_list_t* list) {
  for (int step = 0; step < 2; ++step) {
    rd_kafka_topic_partition_list_t* answer = nullptr;
    if (!rd_kafka_assignment(handle, &answer)) rd_kafka_topic_partition_list_destroy(answer);
  }
  return rd_kafka_assign(handle, list);
}

}  // namespace

struct GroupReader::State {
  static void on_rebalance(rd_kafka_t* handle, rd_kafka_resp_err_t kind,
                           rd_kafka_topic_partition_list_t* list, void* opaque) {
    State& state = *static_cast<State*>(opaque);
    const bool assigned = kind == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
    if (!assigned && state.listener.on_revoking) state.listener.on_revoking();
    state.reading = empty_list();
    assign_in_turn(handle, assigned ? state.reading.get() : nullptr);
    state.rebalanced = true;
    std::vector<Partition> partitions;
    for (const auto& entry : entries_of(*list))
      partitions.push_back({entry.topic, entry.partition});
    state.assignment = assigned ? std::optional{partitions} : std::nullopt;
  }

  void release_messages() {
    for (rd_kafka_message_t* message : std::span{messages}.first(std::exchange(held, 0))) {
      rd_kafka_message_destroy(message);
    }
    events.clear();
  }

  void add_event(const rd_kafka_message_t& message) {
    if (message.err == RD_KAFKA_RESP_ERR_NO_ERROR) {
      events.push_back(record_in(message));
      burst.add(message);
    } else if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      add_end(message, message.offset);
    } else if (message.err == RD_KAFKA_RESP_ERR__FATAL) {
      throw std::runtime_error{fmt::format("Kafka: {}", rd_kafka_message_errstr(&message))};
    } else if (message.err != RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {  // Found once it exists.
      fault.failed(rd_kafka_message_errstr(&message));
    }
  }

  void note_progress() {
    const std::size_t count = events.size();
    for (std::size_t index = 0; index < count; ++index) {
      const Event& event = events[index];
      const bool ends_run = index + 1 == count || events[index + 1].partition != event.partition ||
                            events[index + 1].message->rkt != event.message->rkt;
      if (ends_run) note_reached(*event.message);
    }
  }

  void note_reached(const rd_kafka_message_t& message) {
    const char* topic = rd_kafka_topic_name(message.rkt);
    const bool is_record = message.err == RD_KAFKA_RESP_ERR_NO_ERROR;
    const std::int64_t next = message.offset + (is_record ? 1 : 0);
    // A pause goes back to here.
    if (auto* entry = rd_kafka_topic_partition_list_find(reading.get(), topic, message.partition)) {
      entry->offset = next;
    }
    if (is_record && end_shown_by(message, extent(topic, message.partition).end)) {
      add_end(message, next);
    }
  }

  void add_end(const rd_kafka_message_t& message, std::int64_t offset) {
    events.push_back({message.partition, offset, true, {}, {}, &message});
  }

  Extent extent(const char* topic, std::int32_t index) const {
    Extent found;
    rd_kafka_get_watermark_offsets(handle.get(), topic, index, &found.first, &found.end);
    return found;
  }

  // librdkafka's own pause forgets its place when used with batches, before version 2.1.
  void assign() const {
    check(assign_in_turn(handle.get(), paused ? empty_list().get() : reading.get()),
          "read " + subject);
  }

  std::string subject;
  Listener listener;
  log::Outage fault{"Reading " + subject};
  bool rebalanced = false;
  std::optional<std::vector<Partition>> assignment;
  bool paused = false;
  bool brokers_down = false;
  Burst burst;
  Handle handle;
  PartitionList reading = empty_list();
  std::optional<Doorbell> doorbell;
  std::optional<Timer> reminder;
  std::array<rd_kafka_message_t*, events_per_poll> messages{};
  std::size_t held = 0;
  std::vector<Event> events;
};

GroupReader::GroupReader(Loop& loop, const Settings& settings, const std::string& group,
                         const std::vector<std::string>& topics, Listener listener)
    : state_{new State{absl::StrJoin(topics, ", "), std::move(listener)}} {
  State& state = *state_;
  Properties defaults = reader_defaults;
  defaults.emplace("group.id", group);
  // For the cache too, with many partitions. librdkafka refuses one below message.max.bytes.
  if (!settings.properties.contains("message.max.bytes")) defaults["fetch.max.bytes"] = "1500000";
  Properties fixed = reader_fixed;
  // This one revokes everything too, and spreads topics of one partition over the members.
  const Properties::value_type spread{"partition.assignment.strategy", "roundrobin"};
  if (std::ranges::count(settings.properties, spread) > 0) fixed[spread.first] = spread.second;
  Conf conf = make_conf(defaults, settings, fixed);
  state.burst = Burst{*conf};
  // A member that does not poll is put out of its group, even if there was nothing to read.
  const Duration poll_period_max{number_in(*conf, "max.poll.interval.ms")};
  state.reminder.emplace(loop).every(poll_period_max / 4, state.listener.on_readable);
  rd_kafka_conf_set_opaque(conf.get(), &state);
  rd_kafka_conf_set_rebalance_cb(conf.get(), State::on_rebalance);
  rd_kafka_conf_set_error_cb(conf.get(), [](rd_kafka_t*, int error, const char*, void* opaque) {
    if (error == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN)
      static_cast<State*>(opaque)->brokers_down = true;
  });
  state.handle = make_handle(RD_KAFKA_CONSUMER, std::move(conf));
  check(rd_kafka_poll_set_consumer(state_->handle.get()), "join Kafka's queues");
  state.doorbell.emplace(loop, Queue{rd_kafka_queue_get_consumer(state_->handle.get())},
                         state.listener.on_readable);

  const PartitionList wanted = empty_list();
  for (const std::string& topic : topics) add_to(*wanted, {topic, RD_KAFKA_PARTITION_UA});
  check(rd_kafka_subscribe(state_->handle.get(), wanted.get()), "subscribe to " + state.subject);
}

GroupReader::~GroupReader() {
  state_->release_messages();
  state_->listener = {};
  rd_kafka_consumer_close(state_->handle.get());  // Hands our partitions on at once.
}

void GroupReader::read_from(const std::map<Partition, std::int64_t>& offsets) {
  state_->reading = empty_list();
  for (const auto& [partition, offset] : offsets) {
    add_to(*state_->reading, partition).offset =
        offset < 0 && offset > RD_KAFKA_OFFSET_TAIL_BASE ? RD_KAFKA_OFFSET_BEGINNING : offset;
  }
  state_->assign();
}

std::int64_t GroupReader::before_end(std::int64_t count) { return RD_KAFKA_OFFSET_TAIL(count); }

std::span<const Event> GroupReader::poll() {
  State& state = *state_;
  do {
    state.release_messages();
    state.held = std::max<ssize_t>(
        0, rd_kafka_consume_batch_queue(state.doorbell->queue(), 0, state.messages.data(),
                                        state.messages.size()));
    for (const auto* message : std::span{state.messages}.first(state.held)) {
      state.add_event(*message);
    }
    if (std::exchange(state.rebalanced, false)) {
      state.events.clear();
      state.assignment ? state.listener.on_assigned(*state.assignment)
                       : state.listener.on_revoked();
    }
    if (state.paused) state.events.clear();
  } while (state.events.empty() && state.held > 0);
  if (!state.events.empty()) state.fault.recovered();
  state.note_progress();
  // Once its queue is full, librdkafka fetches nothing for a second, unless it is started anew.
  if (state.events.empty() && state.burst.end_and_tell_if_full() && state.reading->cnt > 0) {
    state.assign();
  }
  return state.events;
}

void GroupReader::set_paused(bool paused) {
  if (std::exchange(state_->paused, paused) != paused && state_->reading->cnt > 0) state_->assign();
}

bool GroupReader::reaches_brokers() const {
  constexpr int patience_ms = 500;
  const rd_kafka_metadata_t* answer = nullptr;
  // Asked for only its own topics, librdkafka has the broker create them, whatever it was told.
  constexpr int all_topics = 1;
  if (state_->brokers_down &&
      !rd_kafka_metadata(state_->handle.get(), all_topics, nullptr, &answer, patience_ms)) {
    rd_kafka_metadata_destroy(answer);
    state_->brokers_down = false;
  }
  return !state_->brokers_down;
}

Extent GroupReader::extent(const std::string& topic, std::int32_t index) const {
  return state_->extent(topic.c_str(), index);
}

Membership GroupReader::membership() const {
  return {rd_kafka_consumer_group_metadata(state_->handle.get()),
          rd_kafka_consumer_group_metadata_destroy};
}

Bookmarks GroupReader::committed(const std::vector<Partition>& partitions) const {
  if (partitions.empty()) return {};
  const PartitionList list = empty_list();
  for (const Partition& partition : partitions) add_to(*list, partition);
  const std::string action = "find the group's place in " + state_->subject;
  check(rd_kafka_committed(state_->handle.get(), list.get(), change_patience_ms), action);
  Bookmarks bookmarks;
  for (const auto& entry : entries_of(*list)) {
    check(entry.err, action);
    const std::string_view note{static_cast<const char*>(entry.metadata), entry.metadata_size};
    bookmarks[{entry.topic, entry.partition}] = {entry.offset, std::string{note}};
  }
  return bookmarks;
}

void GroupReader::commit(const Bookmarks& bookmarks) const {
  if (bookmarks.empty()) return;
  const Queue answers{rd_kafka_queue_new(state_->handle.get())};
  const std::string action = "store the group's place in " + state_->subject;
  check(rd_kafka_commit_queue(state_->handle.get(), list_of(bookmarks).get(), answers.get(),
                              nullptr, nullptr),
        action);
  const Answer answer = await_answer(*answers, action);
  if (auto* results = rd_kafka_event_topic_partition_list(answer.get())) {
    for (const auto& entry : entries_of(*results)) check(entry.err, action);
  }
}

}  // namespace crosstalk::kafka
