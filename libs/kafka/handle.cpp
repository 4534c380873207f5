#include "kafka/handle.hpp"

#include <syslog.h>

#include <array>
#include <stdexcept>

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
  if (level > LOG_WARNING || std::string_view{facility} == "CONFWARN") {
    log::debug("Kafka: {}", text);
  } else {
    log::warn("Kafka: {}", text);
  }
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
  // The same text has been logged already.
  rd_kafka_conf_set_error_cb(conf.get(), [](rd_kafka_t*, int, const char*, void*) {});
  return conf;
}

Handle make_handle(rd_kafka_type_t type, Conf conf) {
  Complaint complaint{};
  Handle handle{rd_kafka_new(type, conf.get(), complaint.data(), complaint.size())};
  if (!handle) throw std::runtime_error{fmt::format("Kafka: {}", complaint.data())};
  std::ignore = conf.release();  // The handle owns it now.
  return handle;
}

void check(rd_kafka_resp_err_t error, std::string_view action) {
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return;
  throw std::runtime_error{fmt::format("Cannot {}: {}", action, rd_kafka_err2str(error))};
}

}  // namespace crosstalk::kafka
