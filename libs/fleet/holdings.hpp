#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fleet/holding.hpp"
#include "fleet/memory.hpp"
#include "fleet/plan.hpp"

namespace crosstalk::fleet {

// In a bidder's section of the memory: the process that the receipts are about.
inline constexpr const char* origin_key = "origin";

// The campaigns that differ from the plan, by what they need. One can be in several.
struct Backlog {
  std::set<std::string> pauses;
  std::set<std::string> adjustments;  // Other prices, checks and weights.
  std::set<std::string> adds;
  std::set<std::string> removals;
  std::set<std::string> urgent_removals;

  std::size_t size() const;
};

// All that one bidder holds, and how that differs from the plan. Receipts go to its own section of
// the memory.
class Holdings {
 public:
  Holdings(const Plan& plan, Memory& memory, std::string section);

  // The bidder's own word on which campaigns it has.
  void adopt_listing(const std::vector<std::string>& ids);
  bool matches_listing(const std::vector<std::string>& ids) const;
  // And on which uploaded lists it has, which matters only while it `needs_lists`.
  void adopt_lists(const std::vector<std::string>& names);
  bool needs_lists() const { return !with_blocklists_.empty(); }
  // A blocklist of that campaign which the bidder is known to lack.
  std::optional<std::string> missing_list(const std::string& id) const;

  void put(const std::string& id, Holding holding);
  // Does nothing if the campaign is not held.
  void change(const std::string& id, const std::function<void(Holding&)>& edit);
  void remove(const std::string& id);
  // After the plan for it has changed.
  void review(const std::string& id);

  // An add must wait until the old receipt is gone for good. After a crash, that receipt would
  // otherwise vouch for a version that the bidder no longer has.
  void withdraw_receipt(const std::string& id);
  bool receipt_is_gone(const std::string& id) const;

  bool empty() const { return held_.empty(); }
  std::size_t size() const { return held_.size(); }
  bool contains(const std::string& id) const { return held_.contains(id); }
  std::vector<std::string> ids() const;
  Difference difference(const std::string& id) const;
  const Backlog& backlog() const { return backlog_; }

 private:
  bool has_receipt(const std::string& id) const;
  Difference to_unload(const std::string& id, const Holding* held) const;

  const Plan& plan_;
  Memory& memory_;
  std::string section_;
  absl::flat_hash_map<std::string, Holding> held_;
  Backlog backlog_;
  std::set<std::string> with_blocklists_;       // Wanted campaigns.
  std::optional<std::set<std::string>> lists_;  // Nothing until the bidder has said.
};

}  // namespace crosstalk::fleet
