#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "ad_groups/messages.hpp"

namespace crosstalk::ad_groups {

// A gate's grants, from which it reserves without asking anybody.
class Purse {
 public:
  struct Pocket {
    Money used;
    Money ceiling;
    Money reserve;
    std::int64_t insertions = 0;
    bool refused = false;
    bool is_listed = false;  // For the next report.
  };

  // No other gate, and no earlier run of this one, may have had the name.
  explicit Purse(std::string name) : name_{std::move(name)} {}

  // Whether the controller has ever said which groups there are.
  bool is_informed() const { return is_informed_; }
  bool has_lease(SteadyTime now) const { return now < lease_end_; }
  const absl::flat_hash_map<GroupId, Pocket>& pockets() const { return pockets_; }

  enum class Answer { admitted, refused, unknown };
  // Checks and reserves. An admission sets `reserved`.
  Answer admit(GroupId group, SteadyTime now, Money& reserved);

  // Whether a report should follow as soon as the last one is answered.
  bool has_news() const { return !listed_.empty() || is_called_; }
  bool awaits_reply() const { return awaits_reply_; }
  Report report(SteadyTime now);
  void receive(const Reply& reply);

  // Admits nothing more. Reports then give all grants back, until one is answered.
  void leave();
  bool has_left() const { return has_left_; }
  // Its totals near the end of Money's range, so it should leave, and a new purse begin.
  bool is_worn() const { return is_worn_; }

 private:
  std::string name_;
  absl::flat_hash_map<GroupId, Pocket> pockets_;
  std::vector<GroupId> listed_;
  SteadyTime lease_end_;

  std::int64_t number_ = 0;
  SteadyTime sent_at_;
  bool sent_whole_ = false;
  bool awaits_reply_ = false;
  bool is_in_step_ = false;
  bool is_called_ = false;
  bool is_informed_ = false;
  bool is_worn_ = false;
  bool is_leaving_ = false;
  bool has_left_ = false;
};

}  // namespace crosstalk::ad_groups
