#include "kafka/event.hpp"

#include <librdkafka/rdkafka.h>

namespace crosstalk::kafka {
namespace {

const rd_kafka_headers_t* headers_of(const rd_kafka_message_t* message) {
  rd_kafka_headers_t* headers = nullptr;
  return rd_kafka_message_headers(message, &headers) ? nullptr : headers;
}

std::string_view view_of(const void* bytes, std::size_t size) {
  return {static_cast<const char*>(bytes), size};
}

}  // namespace

std::string_view Event::topic() const { return rd_kafka_topic_name(message->rkt); }

std::optional<std::string_view> Event::key() const {
  if (message->key == nullptr) return std::nullopt;
  return view_of(message->key, message->key_len);
}

std::optional<std::string_view> Event::header(const char* name) const {
  const rd_kafka_headers_t* all = headers_of(message);
  const void* bytes = nullptr;
  std::size_t size = 0;
  if (all == nullptr || rd_kafka_header_get_last(all, name, &bytes, &size)) return std::nullopt;
  return view_of(bytes, size);
}

std::vector<Header> Event::headers() const {
  const rd_kafka_headers_t* all = headers_of(message);
  std::vector<Header> found;
  const char* name = nullptr;
  const void* bytes = nullptr;
  std::size_t size = 0;
  while (all != nullptr && !rd_kafka_header_get_all(all, found.size(), &name, &bytes, &size)) {
    found.push_back({name, view_of(bytes, size)});
  }
  return found;
}

}  // namespace crosstalk::kafka
