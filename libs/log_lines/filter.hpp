#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace crosstalk::log_lines {

// Regular expressions that must match the whole channel. Any thread may use it.
class Filter {
 public:
  Filter() = default;
  // An empty `allow` admits all, and `deny` wins. Throws std::invalid_argument with the mistake.
  Filter(const std::string& allow, const std::string& deny);

  bool admits(std::string_view channel) const;

 private:
  std::shared_ptr<const re2::RE2> allow_;
  std::shared_ptr<const re2::RE2> deny_;
};

}  // namespace crosstalk::log_lines
