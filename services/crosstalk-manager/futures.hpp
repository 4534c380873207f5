#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "core/time.hpp"

namespace crosstalk::manager {

class Call;

// The replies of asynchronous commands. Each is handed over once, or expires.
class Futures {
 public:
  std::shared_ptr<Call> defer(Call& call);
  // Answers Future#.
  void collect(Call& call);

  bool is_full() const;

 private:
  void expire(SteadyTime now);
  std::string take(const std::string& id);

  std::map<std::string, std::optional<std::string>> replies_;  // JSON, or empty while pending.
  std::size_t reply_bytes_ = 0;
  std::deque<std::pair<SteadyTime, std::string>> ids_by_age_;
  std::shared_ptr<void> under_way_ = std::make_shared<bool>();  // Each deferred call holds a copy.
};

}  // namespace crosstalk::manager
