#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "simulation/premise.hpp"

namespace crosstalk::sim {

// What has really been spent, kept without any of the product's code, and the checks of the ledger
// against it. They throw Violation.
class Truth {
 public:
  struct Account {
    std::string campaign;
    std::string creative;
    WallTime hour;

    auto operator<=>(const Account&) const = default;
  };
  struct Charge {
    Account account;
    Money amount;
  };

  explicit Truth(const Premise& premise) : premise_{premise} {}

  // For each record of the topic of wins, in order. A repeat or a dead letter has no charge.
  void note_record(std::int32_t partition, std::optional<Charge> charge, bool is_dead = false);
  void note_entry_sent(const std::string& reference, const Charge& charge);
  void note_entry_booked(const std::string& reference);

  // What the controller can be expected to know of: the wins in Kafka, and the entries.
  Money spent(const Limit& limit, WallTime time) const;

  // Each table of sums is exactly the wins before the stored positions and the stored entries.
  void check_ledger();
  // As of the last check.
  bool ledger_is_complete() const;

 private:
  struct Record {
    std::optional<Charge> charge;
    bool is_dead = false;
  };
  struct Partition {
    std::vector<Record> records;
    std::int64_t counted_to = 0;
  };
  using Sums = std::map<Account, Money>;

  void follow_positions();
  void follow_entries();
  void compare(std::string_view table, Duration period) const;

  const Premise& premise_;
  std::map<std::int32_t, Partition> partitions_;
  std::map<std::string, Charge> entries_;
  std::set<std::string> stored_entries_;
  Sums known_;
  Sums counted_;
};

}  // namespace crosstalk::sim
