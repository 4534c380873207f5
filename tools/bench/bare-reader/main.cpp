// The least that any consumer must do: it fetches partition 0 of a topic in batches and adds up the
// records' sizes. It prints records, bytes and CPU seconds.

#include <fmt/core.h>
#include <librdkafka/rdkafka.h>

#include <array>
#include <cstdint>
#include <ctime>
#include <span>
#include <string>

int main(int argc, char** argv) {
  if (argc != 4) {
    fmt::print(stderr, "Usage: bare-reader BROKERS TOPIC RECORDS\n");
    return 2;
  }
  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  for (const auto& [name, value] :
       {std::pair<const char*, const char*>{"bootstrap.servers", argv[1]},
        {"group.id", "bare-reader"},
        {"enable.auto.commit", "false"},
        {"enable.auto.offset.store", "false"},
        {"socket.nagle.disable", "true"}}) {
    rd_kafka_conf_set(conf, name, value, nullptr, 0);
  }
  rd_kafka_t* handle = rd_kafka_new(RD_KAFKA_CONSUMER, conf, nullptr, 0);
  rd_kafka_topic_partition_list_t* partitions = rd_kafka_topic_partition_list_new(1);
  rd_kafka_topic_partition_list_add(partitions, argv[2], 0)->offset = RD_KAFKA_OFFSET_BEGINNING;
  rd_kafka_assign(handle, partitions);
  rd_kafka_queue_t* queue = rd_kafka_queue_get_consumer(handle);

  const std::clock_t start = std::clock();
  const std::int64_t wanted = std::stoll(argv[3]);
  std::int64_t records = 0;
  std::size_t bytes = 0;
  std::array<rd_kafka_message_t*, 256> messages{};
  while (records < wanted) {
    const auto count = rd_kafka_consume_batch_queue(queue, 100, messages.data(), messages.size());
    for (rd_kafka_message_t* message : std::span{messages}.first(count)) {
      if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
        ++records;
        bytes += message->len;
      }
      rd_kafka_message_destroy(message);
    }
  }
  fmt::print("{} {} {}\n", records, bytes,
             static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
}
