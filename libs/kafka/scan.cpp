#include "kafka/scan.hpp"

#include <algorithm>
#include <set>

#include "kafka/cluster.hpp"
#include "kafka/handle.hpp"

namespace crosstalk::kafka {

void scan(const Settings& settings, const std::string& topic, Duration patience,
          const std::function<bool(const Event&)>& visit, std::int64_t tail) {
  const std::vector<std::int64_t> ends = Cluster{settings}.survey(topic).end_offsets;
  const auto count = static_cast<int>(ends.size());
  const Handle handle =
      make_handle(RD_KAFKA_CONSUMER, make_conf({{"fetch.wait.max.ms", "10"}}, settings,
                                               {{"enable.partition.eof", "true"},
                                                {"auto.offset.reset", "earliest"},
                                                {"enable.auto.commit", "false"},
                                                {"group.id", "crosstalkctl"}}));
  const PartitionList partitions = empty_list();
  std::set<int> unread;
  const std::string action = "read " + topic;
  for (int index = 0; index < count; ++index) {
    // Left to find a partition's start by itself, a new client takes half a second.
    Extent held;
    check(rd_kafka_query_watermark_offsets(handle.get(), topic.c_str(), index, &held.first,
                                           &held.end, static_cast<int>(patience.count())),
          action);
    if (held.first == held.end) continue;
    add_to(*partitions, {topic, index}).offset =
        tail > 0 ? std::max(held.first, held.end - tail) : held.first;
    unread.insert(index);
  }
  check(rd_kafka_assign(handle.get(), partitions.get()), action);
  while (!unread.empty()) {
    const Owned<rd_kafka_message_t, rd_kafka_message_destroy> message{
        rd_kafka_consumer_poll(handle.get(), static_cast<int>(patience.count()))};
    const rd_kafka_resp_err_t error = message ? message->err : RD_KAFKA_RESP_ERR__TIMED_OUT;
    if (error != RD_KAFKA_RESP_ERR__PARTITION_EOF) check(error, action);
    if (!unread.contains(message->partition)) continue;
    if (end_shown_by(*message, ends.at(message->partition))) unread.erase(message->partition);
    if (!error && !visit(record_in(*message))) return;
  }
}

}  // namespace crosstalk::kafka
