#pragma once

#include <deque>
#include <string>
#include <string_view>

#include "core/time.hpp"

namespace crosstalk {

// Random tokens that stand in for the password for a while, so that no browser keeps it.
class Sessions {
 public:
  static constexpr Duration lifetime = 12h;
  static constexpr std::size_t count_max = 1000;  // Past it, the oldest ends.

  std::string open(SteadyTime now);
  void close(std::string_view token);
  bool is_open(std::string_view token, SteadyTime now) const;

 private:
  struct Session {
    std::string token;
    SteadyTime ends_at;
  };

  std::deque<Session> sessions_;
};

}  // namespace crosstalk
