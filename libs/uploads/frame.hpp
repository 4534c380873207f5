#pragma once

#include <cstdint>

namespace crosstalk::uploads {

// What crosstalk-parquet prints for each file: a frame for each user agent, then one of the other
// kinds. Each is followed by its text.
struct Frame {
  enum class Kind : std::uint32_t {
    user_agent,
    counted,
    unfinished,  // It cannot be read yet, but may be once it is copied. The text says why.
    unreadable,  // The text says why.
  };

  Kind kind = Kind::counted;
  std::uint32_t text_size = 0;
  std::int64_t rows = 0;
};

}  // namespace crosstalk::uploads
