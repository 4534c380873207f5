#pragma once

#include <librdkafka/rdkafka.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "kafka/group_reader.hpp"
#include "kafka/record.hpp"
#include "kafka/settings.hpp"
#include "log/log.hpp"

// For this library's own sources: librdkafka's objects as owning pointers.
namespace crosstalk::kafka {

template <typename Object, void (*destroy)(Object*)>
struct Destroy {
  void operator()(Object* object) const { destroy(object); }
};
template <typename Object, void (*destroy)(Object*)>
using Owned = std::unique_ptr<Object, Destroy<Object, destroy>>;

using Conf = Owned<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using Handle = Owned<rd_kafka_t, rd_kafka_destroy>;
using Queue = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;
using PartitionList = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;
using Answer = Owned<rd_kafka_event_t, rd_kafka_event_destroy>;

inline constexpr int answer_patience_ms = 1500;
inline constexpr int change_patience_ms = 5000;

// Gives librdkafka's complaint, if it has one.
std::optional<std::string> set_property(rd_kafka_conf_t& conf, const std::string& name,
                                        const std::string& value);

// The user's properties replace `defaults`, but not those that our logic rests on, `fixed`.
Conf make_conf(const Properties& defaults, const Settings& settings, const Properties& fixed);
Handle make_handle(rd_kafka_type_t type, Conf conf);

inline Event record_in(const rd_kafka_message_t& message) {
  return {message.partition,
          message.offset,
          false,
          from_epoch_ms(rd_kafka_message_timestamp(&message, nullptr)),
          {static_cast<const char*>(message.payload), message.len},
          &message};
}

// The offset at which this message shows its partition to be read, given a known `end`. librdkafka
// itself tells of an end only after an empty fetch, which steady traffic never allows.
inline std::optional<std::int64_t> end_shown_by(const rd_kafka_message_t& message,
                                                std::int64_t end) {
  if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) return message.offset;
  if (message.err || end < 0 || message.offset + 1 < end) return std::nullopt;
  return message.offset + 1;
}

inline PartitionList empty_list() { return PartitionList{rd_kafka_topic_partition_list_new(0)}; }
inline std::span<rd_kafka_topic_partition_t> entries_of(rd_kafka_topic_partition_list_t& list) {
  return {list.elems, static_cast<std::size_t>(list.cnt)};
}
rd_kafka_topic_partition_t& add_to(rd_kafka_topic_partition_list_t& list,
                                   const Partition& partition);
PartitionList list_of(const Bookmarks& bookmarks);

Properties writer_defaults();
// `tag` comes back in the delivery report.
rd_kafka_resp_err_t produce(rd_kafka_t& handle, const std::string& topic, const Record& record,
                            void* tag);
// Waits for room in the queue, and throws on failure.
void produce_patiently(rd_kafka_t& handle, const std::string& topic, const Record& record);

// Throws as check() does, unless a successful answer comes in time.
Answer await_answer(rd_kafka_queue_t& answers, std::string_view action);

// Throws "Cannot <action>: <cause>" unless there is no error.
void check(rd_kafka_resp_err_t error, std::string_view action);

}  // namespace crosstalk::kafka
