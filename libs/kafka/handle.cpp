#include "kafka/handle.hpp"

#include <sys/prctl.h>
#include <syslog.h>

#include <array>
#include <cstring>
#include <stdexcept>

#include "kafka/no_such_topic.hpp"
#include "kafka/refusals.hpp"

namespace crosstalk::kafka {
namespace {

using Complaint = std::array<char, 512>;

const Properties shared_defaults{
    {"client.id", "crosstalk"},           {"allow.auto.create.topics", "false"},
    {"reconnect.backoff.max.ms", "1000"}, {"socket.keepalive.enable", "true"},
    {"socket.nagle.disable", "true"},
};

void write_log(const rd_kafka_t*, int level, const char* facility, const char* text) {
  // One set of properties serves readers and writers, and each warns about the other's.
  // The failure that follows a certificate's line is not repeated at each try, and says as much.
  const std::string_view kind = facility;
  if (level > LOG_WARNING || kind == "CONFWARN" || kind == "SSLCERTVRFY") {
    log::debug("Kafka: {}", text);
  } else {
    log::warn("Kafka: {}", kind == "FAIL" ? note_failure(text) : text);
  }
}

// The main thread of Debian 12's librdkafka sleeps for whole milliseconds and spins for the rest,
// which takes up to 0.1% of a core for each idle handle. Waking a little late leaves no rest.
rd_kafka_resp_err_t let_oversleep(rd_kafka_t*, rd_kafka_thread_type_t type, const char*, void*) {
  constexpr std::uint64_t slack_ns = 4'000'000;
  if (type == RD_KAFKA_THREAD_MAIN) prctl(PR_SET_TIMERSLACK, slack_ns);
  return RD_KAFKA_RESP_ERR_NO_ERROR;
}

rd_kafka_resp_err_t on_new_handle(rd_kafka_t* handle, const rd_kafka_conf_t*, void*, char*,
                                  std::size_t) {
  return rd_kafka_interceptor_add_on_thread_start(handle, "crosstalk", let_oversleep, nullptr);
}

}  // namespace

std::optional<std::string> set_property(rd_kafka_conf_t& conf, const std::string& name,
                                        const std::string& value) {
  Complaint complaint{};
  const auto result =
      rd_kafka_conf_set(&conf, name.c_str(), value.c_str(), complaint.data(), complaint.size());
  return result == RD_KAFKA_CONF_OK ? std::nullopt : std::optional<std::string>{complaint.data()};
}

Conf make_conf(const Properties& defaults, const Settings& settings, const Properties& fixed) {
  Conf conf{rd_kafka_conf_new()};
  for (const Properties* layer : {&shared_defaults, &defaults, &settings.properties, &fixed}) {
    for (const auto& [name, value] : *layer) {
      if (const auto complaint = set_property(*conf, name, value)) {
        throw std::runtime_error{"Kafka: " + *complaint};
      }
    }
  }
  rd_kafka_conf_set_log_cb(conf.get(), write_log);
  watch_certificates(*conf);
  // The same text has been logged already.
  rd_kafka_conf_set_error_cb(conf.get(), [](rd_kafka_t*, int, const char*, void*) {});
  return conf;
}

Handle make_handle(rd_kafka_type_t type, Conf conf) {
  rd_kafka_conf_interceptor_add_on_new(conf.get(), "crosstalk", on_new_handle, nullptr);
  Complaint complaint{};
  Handle handle{rd_kafka_new(type, conf.get(), complaint.data(), complaint.size())};
  if (!handle) throw std::runtime_error{fmt::format("Kafka: {}", complaint.data())};
  std::ignore = conf.release();  // The handle owns it now.
  return handle;
}

rd_kafka_topic_partition_t& add_to(rd_kafka_topic_partition_list_t& list,
                                   const Partition& partition) {
  return *rd_kafka_topic_partition_list_add(&list, partition.topic.c_str(), partition.index);
}

PartitionList list_of(const Bookmarks& bookmarks) {
  PartitionList list = empty_list();
  for (const auto& [partition, bookmark] : bookmarks) {
    rd_kafka_topic_partition_t& entry = add_to(*list, partition);
    entry.offset = bookmark.offset;
    entry.metadata = strdup(bookmark.note.c_str());  // The list frees it.
    entry.metadata_size = std::strlen(bookmark.note.c_str());
  }
  return list;
}

Properties writer_defaults() {
  return {{"enable.idempotence", "true"},
          {"linger.ms", "1"},
          {"partitioner", "murmur2_random"}};  // As Java's clients.
}

rd_kafka_resp_err_t produce(rd_kafka_t& handle, const std::string& topic, const Record& record,
                            void* tag) {
  Owned<rd_kafka_headers_t, rd_kafka_headers_destroy> headers{
      record.headers.empty() ? nullptr : rd_kafka_headers_new(record.headers.size())};
  for (const auto& [name, value] : record.headers) {
    rd_kafka_header_add(headers.get(), std::string{name}.c_str(), -1, value.data(),
                        std::ssize(value));
  }
  const auto bytes_of = [](std::optional<std::string_view> text) {
    return text ? const_cast<char*>(text->empty() ? "" : text->data()) : nullptr;
  };
  const rd_kafka_resp_err_t error = rd_kafka_producev(
      &handle, RD_KAFKA_V_TOPIC(topic.c_str()), RD_KAFKA_V_MSGFLAGS(RD_KAFKA_MSG_F_COPY),
      RD_KAFKA_V_KEY(bytes_of(record.key), record.key.value_or("").size()),
      RD_KAFKA_V_VALUE(bytes_of(record.value), record.value.value_or("").size()),
      RD_KAFKA_V_TIMESTAMP(epoch_ms(record.time.value_or(WallTime{}))),
      RD_KAFKA_V_HEADERS(headers.get()), RD_KAFKA_V_OPAQUE(tag), RD_KAFKA_V_END);
  if (!error) std::ignore = headers.release();  // The message owns them now.
  return error;
}

void produce_patiently(rd_kafka_t& handle, const std::string& topic, const Record& record) {
  rd_kafka_resp_err_t error = produce(handle, topic, record, nullptr);
  if (error == RD_KAFKA_RESP_ERR__QUEUE_FULL) {
    error = rd_kafka_flush(&handle, change_patience_ms);
    if (!error) error = produce(handle, topic, record, nullptr);
  }
  if (error) check(error, "write to " + topic);
}

Answer await_answer(rd_kafka_queue_t& answers, std::string_view action) {
  Answer answer{rd_kafka_queue_poll(&answers, change_patience_ms)};
  check(answer ? rd_kafka_event_error(answer.get()) : RD_KAFKA_RESP_ERR__TIMED_OUT, action);
  return answer;
}

void check(rd_kafka_resp_err_t error, std::string_view action) {
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return;
  const bool is_cut_off = error == RD_KAFKA_RESP_ERR__TRANSPORT;
  const std::string cause = is_cut_off ? recent_refusal() : "";
  const std::string message =
      fmt::format("Cannot {}: {}", action, cause.empty() ? rd_kafka_err2str(error) : cause);
  if (error == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) throw NoSuchTopic{message};
  throw std::runtime_error{message};
}

}  // namespace crosstalk::kafka
