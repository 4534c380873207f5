#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/time.hpp"

struct rd_kafka_message_s;

namespace crosstalk::kafka {

struct Header {
  std::string_view name;
  std::string_view value;
};

// What a reader gives. The rarer parts are looked up when asked for, and cost nothing until then.
struct Event {
  std::int32_t partition = 0;
  std::int64_t offset = 0;
  bool is_end = false;     // No record: reading has reached the partition's end, at `offset`.
  WallTime time;           // Before 1970 if the record has none.
  std::string_view value;  // A null value has no data().
  const rd_kafka_message_s* message = nullptr;

  std::string_view topic() const;
  std::optional<std::string_view> key() const;
  // The last of that name.
  std::optional<std::string_view> header(const char* name) const;
  std::vector<Header> headers() const;
};

}  // namespace crosstalk::kafka
