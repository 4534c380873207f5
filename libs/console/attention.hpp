#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/time.hpp"

namespace crosstalk::console {

enum class Severity { critical, warning };

constexpr std::string_view name_of(Severity severity) {
  return severity == Severity::critical ? "critical" : "warning";
}

// Something that needs attention.
struct Concern {
  std::string key;  // The same for as long as it lasts, while the text may change.
  Severity severity = Severity::warning;
  std::string text;
  std::string page;  // Where to look, such as "/bidders".
  WallTime since;
};

struct Notice {
  Concern concern;
  bool has_ended = false;
};

class Attention {
 public:
  // What comes or goes for less than this gives no notice.
  static constexpr Duration settling_time = 5s;

  // Takes all that is wrong now. Gives one notice for each start, and one for its end.
  std::vector<Notice> update(std::vector<Concern> found, WallTime now);

  // The critical first.
  std::vector<Concern> present() const;

 private:
  struct Entry {
    Concern concern;
    WallTime changed_at;
    bool is_present = false;
    bool is_announced = false;
  };

  std::map<std::string, Entry> entries_;
};

}  // namespace crosstalk::console
