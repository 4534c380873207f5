#include "kafka/reader.hpp"

#include <sys/eventfd.h>
#include <unistd.h>

#include <array>
#include <optional>
#include <system_error>
#include <utility>

#include "kafka/handle.hpp"

namespace crosstalk::kafka {
namespace {

constexpr std::size_t events_per_poll = 256;

const Properties reader_defaults{
    // A broker answers as soon as it has a record. This only bounds the wait for an end.
    {"fetch.wait.max.ms", "250"},
    {"fetch.error.backoff.ms", "100"},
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

class Doorbell {
 public:
  Doorbell() : descriptor_{eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)} {
    if (descriptor_ < 0) throw std::system_error{errno, std::generic_category(), "eventfd"};
  }
  Doorbell(const Doorbell&) = delete;
  ~Doorbell() { close(descriptor_); }

  int descriptor() const { return descriptor_; }
  void clear() const {
    eventfd_t rings = 0;
    eventfd_read(descriptor_, &rings);
  }

 private:
  int descriptor_;
};

}  // namespace

struct Reader::State {
  static void on_rebalance(rd_kafka_t* handle, rd_kafka_resp_err_t kind,
                           rd_kafka_topic_partition_list_t* list, void* opaque) {
    State& state = *static_cast<State*>(opaque);
    const bool assigned = kind == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
    const PartitionList none{rd_kafka_topic_partition_list_new(0)};
    rd_kafka_assign(handle, assigned ? none.get() : nullptr);
    state.rebalanced = true;
    std::vector<std::int32_t> partitions;
    for (const auto& entry : std::span(list->elems, list->cnt))
      partitions.push_back(entry.partition);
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
    } else if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      events.push_back({message.partition, message.offset, true});
    } else if (message.err == RD_KAFKA_RESP_ERR__FATAL) {
      throw std::runtime_error{fmt::format("Kafka: {}", rd_kafka_message_errstr(&message))};
    } else if (message.err != RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {  // Found once it exists.
      fault.failed(rd_kafka_message_errstr(&message));
    }
  }

  std::string topic;
  Listener listener;
  log::Outage fault{"Reading " + topic};
  bool rebalanced = false;
  std::optional<std::vector<std::int32_t>> assignment;
  Doorbell doorbell;
  std::optional<Watch> watch;
  Handle handle;
  Queue queue;
  std::array<rd_kafka_message_t*, events_per_poll> messages{};
  std::size_t held = 0;
  std::vector<Event> events;
};

Reader::Reader(Loop& loop, const Settings& settings, const std::string& group,
               const std::string& topic, Listener listener)
    : state_{new State{topic, std::move(listener)}} {
  State& state = *state_;
  Properties defaults = reader_defaults;
  defaults.emplace("group.id", group);
  Conf conf = make_conf(defaults, settings, reader_fixed);
  rd_kafka_conf_set_opaque(conf.get(), &state);
  rd_kafka_conf_set_rebalance_cb(conf.get(), State::on_rebalance);
  state.handle = make_handle(RD_KAFKA_CONSUMER, std::move(conf));
  check(rd_kafka_poll_set_consumer(state.handle.get()), "join Kafka's queues");

  state.queue.reset(rd_kafka_queue_get_consumer(state.handle.get()));
  const eventfd_t ring = 1;
  rd_kafka_queue_io_event_enable(state.queue.get(), state.doorbell.descriptor(), &ring,
                                 sizeof ring);
  state.watch.emplace(loop, state.doorbell.descriptor(), [&state] {
    state.doorbell.clear();
    state.listener.on_readable();
  });

  const PartitionList topics{rd_kafka_topic_partition_list_new(1)};
  rd_kafka_topic_partition_list_add(topics.get(), topic.c_str(), RD_KAFKA_PARTITION_UA);
  check(rd_kafka_subscribe(state.handle.get(), topics.get()), "subscribe to " + topic);
}

Reader::~Reader() {
  state_->release_messages();
  rd_kafka_consumer_close(state_->handle.get());  // Hands our partitions on at once.
}

void Reader::read_from(const std::map<std::int32_t, std::int64_t>& offsets) {
  const PartitionList list{rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size()))};
  for (const auto& [partition, offset] : offsets) {
    rd_kafka_topic_partition_list_add(list.get(), state_->topic.c_str(), partition)->offset =
        offset < 0 && offset > RD_KAFKA_OFFSET_TAIL_BASE ? RD_KAFKA_OFFSET_BEGINNING : offset;
  }
  check(rd_kafka_assign(state_->handle.get(), list.get()), "read " + state_->topic);
}

std::int64_t Reader::before_end(std::int64_t count) { return RD_KAFKA_OFFSET_TAIL(count); }

std::span<const Event> Reader::poll() {
  State& state = *state_;
  do {
    state.release_messages();
    state.held = std::max<ssize_t>(
        0, rd_kafka_consume_batch_queue(state.queue.get(), 0, state.messages.data(),
                                        state.messages.size()));
    for (const auto* message : std::span{state.messages}.first(state.held)) {
      state.add_event(*message);
    }
    if (std::exchange(state.rebalanced, false)) {
      state.events.clear();
      state.assignment ? state.listener.on_assigned(*state.assignment)
                       : state.listener.on_revoked();
    }
  } while (state.events.empty() && state.held > 0);
  if (!state.events.empty()) state.fault.recovered();
  return state.events;
}

Extent Reader::extent(std::int32_t partition) const {
  Extent extent;
  rd_kafka_get_watermark_offsets(state_->handle.get(), state_->topic.c_str(), partition,
                                 &extent.first, &extent.end);
  return extent;
}

}  // namespace crosstalk::kafka
