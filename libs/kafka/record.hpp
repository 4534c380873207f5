#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "kafka/event.hpp"

namespace crosstalk::kafka {

// What a writer takes, and copies. The key chooses the partition as it does in Java's clients.
struct Record {
  std::optional<std::string_view> key;
  std::optional<std::string_view> value;
  std::optional<WallTime> time;  // Now, if there is none.
  std::span<const Header> headers;
};

}  // namespace crosstalk::kafka
