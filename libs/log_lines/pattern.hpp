#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "log_lines/record.hpp"

namespace crosstalk::log_lines {

// A name made from a record: $(n) is a column, $(a.b) a JSON member, $(a|b) the first member that
// exists, $$ a dollar, and % starts a strftime code, in UTC. For one thread at a time.
//
// A value is never more than part of one file name: it is percent-encoded and bounded.
class Pattern {
 public:
  static constexpr std::string_view placeholder = "unknown";

  // Throws std::invalid_argument with the mistake, or if a name could leave its folder.
  explicit Pattern(std::string_view text);
  Pattern(Pattern&&) noexcept;
  ~Pattern();

  // False if a value was missing or empty, and the placeholder stands for it.
  bool append_to(std::string& out, const Record& record, WallTime time);

  bool has_time_codes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace crosstalk::log_lines
