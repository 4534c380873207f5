#pragma once

#include <string>
#include <string_view>

#include "core/time.hpp"
#include "protocol/command.hpp"

namespace crosstalk::fleet {

// The way to the bidders. Anything sent can be lost, and commands can overtake store operations.
class Wire {
 public:
  virtual ~Wire() = default;

  // Never the same twice.
  virtual std::string next_id() = 0;
  virtual void send(const protocol::Command& command) = 0;
  virtual void set(std::string_view key, std::string_view json, Duration life) = 0;
};

}  // namespace crosstalk::fleet
