#pragma once

#include <cstddef>
#include <string_view>

namespace crosstalk::store {

// A ZeroMQ message, by its first two frames.
struct Message {
  std::string_view topic;
  std::string_view body;
  std::size_t frame_count = 2;
};

}  // namespace crosstalk::store
