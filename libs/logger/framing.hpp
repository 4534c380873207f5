#pragma once

#include <span>
#include <string>
#include <string_view>

namespace crosstalk::logger {

enum class Framing {
  rtbkit,    // A frame for each field or, if there is only one after the channel, all joined.
  rtb4free,  // The frame after the channel is one field, tabs and all.
};

// Sets `line`, with no line break, from the frames of a ZeroMQ message. False for a keep-alive.
bool make_line(std::string& line, std::span<const std::string_view> frames, Framing framing);

}  // namespace crosstalk::logger
