#pragma once

#include <absl/container/flat_hash_set.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ad_groups/group.hpp"
#include "ad_groups/messages.hpp"
#include "budget/records.hpp"

namespace crosstalk::ad_groups {

// How far the topics are counted.
struct Bookmarks {
  std::map<wins::Partition, wins::Position> impressions;
  std::map<wins::Partition, std::int64_t> windows;  // The next offset.
};

// What passes between the bank and MySQL, all or nothing.
struct Records {
  std::vector<Group> groups;
  Bookmarks bookmarks;
  budget::Lines lines;  // Charges: to be added when storing, and today's when loading.
};

// A region's ad groups, as budget-controller holds them. It offers a gate only what is stored, so
// that after any crash it still knows the most that each gate can have used.
class Bank {
 public:
  Bank(Rules rules, Records stored, Now now);

  const Rules& rules() const { return rules_; }
  const budget::Periods& periods() const { return periods_; }
  const std::map<GroupId, Group>& groups() const { return groups_; }
  const Group* find(GroupId id) const;
  std::optional<GroupId> named(const std::string& name) const;
  const Bookmarks& bookmarks() const { return bookmarks_; }
  Bookmarks& move_bookmarks();

  // Creates or edits. The account's number is the bank's to give.
  void put(Terms terms);
  // Both say whether the group exists.
  bool charge(GroupId id, std::int64_t impressions, WallTime hour, WallTime now);
  bool reserve(GroupId id, Money amount, WallTime time);

  // Nothing for a report that a later one has overtaken.
  std::optional<Reply> serve(const Report& report, Now now);
  // Call each second. Every impression that Kafka had at `counted_at` must have been charged.
  void advance(Now now, std::optional<SteadyTime> counted_at);
  // Whether impressions are counted recently enough for leases to be renewed.
  bool is_current(SteadyTime now) const;

  // The gates that should report now, because there is news for them.
  std::vector<std::string> take_nudges();

  bool has_changes() const { return !changed_.empty() || bookmarks_moved_; }
  // Whether a gate's share waits for them.
  bool changes_are_urgent() const { return is_urgent_; }
  // Call note_stored() before the next.
  Records take_changes();
  void note_stored(const Records& changes);

 private:
  using GroupIds = absl::flat_hash_set<GroupId>;
  struct Session {
    SteadyTime heard_at;
    std::int64_t number = 0;
    bool is_alive = false;
    bool is_nudged = false;
    GroupIds unsettled;  // Where it has something to be told, or to confirm.
  };

  void take_usage(const Report& report, WallTime now);
  void confirm(const std::string& gate, const Session& session);
  std::vector<Grant> tell(const std::string& gate, Session& session);
  void write_off(const std::string& gate, WallTime now);
  void forget(const std::string& gate);
  void share(Group& group);
  void share_all();

  Rules rules_;
  budget::Periods periods_;
  SteadyTime current_at_;
  std::map<GroupId, Group> groups_;
  std::map<std::string, GroupId> names_;
  std::map<std::string, Session> sessions_;  // By gate.
  Bookmarks bookmarks_;

  GroupIds changed_;
  budget::Lines charges_;
  bool bookmarks_moved_ = false;
  bool is_urgent_ = false;
};

}  // namespace crosstalk::ad_groups
