#include "console/attention.hpp"

#include <set>
#include <utility>

namespace crosstalk::console {

std::vector<Notice> Attention::update(std::vector<Concern> found, WallTime now) {
  std::set<std::string> keys;
  for (Concern& concern : found) {
    keys.insert(concern.key);
    const auto [at, is_new] = entries_.try_emplace(concern.key);
    concern.since = is_new ? now : at->second.concern.since;
    at->second.concern = std::move(concern);
  }
  std::vector<Notice> notices;
  for (auto& [key, entry] : entries_) {
    const bool is_present = keys.contains(key);
    if (std::exchange(entry.is_present, is_present) != is_present) entry.changed_at = now;
    if (entry.is_announced == is_present || now - entry.changed_at < settling_time) continue;
    entry.is_announced = is_present;
    notices.push_back({entry.concern, !is_present});
  }
  std::erase_if(entries_, [](const auto& each) {
    return !each.second.is_present && !each.second.is_announced;
  });
  return notices;
}

std::vector<Concern> Attention::present() const {
  std::vector<Concern> concerns;
  for (const Severity severity : {Severity::critical, Severity::warning}) {
    for (const auto& [key, entry] : entries_) {
      if (entry.is_present && entry.concern.severity == severity) concerns.push_back(entry.concern);
    }
  }
  return concerns;
}

}  // namespace crosstalk::console
