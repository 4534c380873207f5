#pragma once

#include <map>
#include <string>

#include "core/backoff.hpp"

namespace crosstalk::fleet {

// When each thing that has failed may be tried again.
class Retries {
 public:
  void failed(const std::string& key, SteadyTime now) {
    Retry& retry = retries_[key];
    retry.at = now + retry.backoff.next();
  }
  void forget(const std::string& key) { retries_.erase(key); }

  bool has_failed(const std::string& key) const { return retries_.contains(key); }
  bool is_due(const std::string& key, SteadyTime now) const {
    const auto found = retries_.find(key);
    return found == retries_.end() || found->second.at <= now;
  }

 private:
  struct Retry {
    Backoff backoff{1s, 5min};
    SteadyTime at;
  };

  std::map<std::string, Retry> retries_;
};

}  // namespace crosstalk::fleet
