#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "budget/records.hpp"
#include "election/fence.hpp"
#include "entries/entry.hpp"
#include "mysql/connection.hpp"

namespace crosstalk::ledger {

using election::Superseded;

struct Claim {
  budget::Snapshot snapshot;
  std::set<wins::Partition> own_partitions;
  bool has_open_gap = false;
};

// To be stored in one transaction.
struct Parcel {
  budget::Changes changes;
  std::vector<entries::Entry> entries;
};

struct Receipt {
  std::vector<entries::Outcome> outcomes;  // One for each entry.
  bool has_open_gap = false;
  // Set if the parcel's bids, pixels and clicks were left out, because another region reads their
  // topic.
  std::optional<std::map<wins::Partition, wins::Position>> stored_positions;
};

// One region's hold on the crosstalk_* tables. Calls block, and throw mysql::Error when MySQL
// fails. Use it on one thread at a time.
class Ledger {
 public:
  Ledger(const mysql::Login& login, std::string region, budget::Zone zone);

  // Creates or upgrades the tables. Throws mysql::NewerFormat.
  void prepare();

  // Reads what budgets need. Later calls throw Superseded once `fence` no longer holds.
  Claim claim(const election::Fence& fence, WallTime now);

  // After an error, call it again with the same parcel: it first reads whether that was stored.
  Receipt store(const Parcel& parcel, WallTime now);

  // What other regions have stored since the last call. It also checks that the claim holds.
  std::vector<budget::RegionSpend> read_news(WallTime now);
  bool has_open_gap();

 private:
  void write(const Parcel& parcel, std::int64_t revision, WallTime now, Receipt& receipt);
  // All of them, or none.
  bool move_counts(const budget::Changes& changes);
  std::vector<budget::RegionSpend> read_elsewhere(WallTime now,
                                                  std::map<std::string, std::int64_t>& revisions);
  void check_claim(std::int64_t epoch, std::int64_t revision) const;

  mysql::Connection connection_;
  std::string region_;
  budget::Zone zone_;
  election::Fence fence_;
  std::int64_t epoch_ = 0;
  std::int64_t revision_ = 0;
  std::map<std::string, std::int64_t> other_revisions_;
};

}  // namespace crosstalk::ledger
