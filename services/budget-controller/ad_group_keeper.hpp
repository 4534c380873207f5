#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/backoff.hpp"
#include "daemon/daemon.hpp"
#include "leadership.hpp"
#include "ledger/ad_groups.hpp"
#include "mysql/background.hpp"
#include "settings.hpp"

namespace crosstalk::controller {

// Keeps the ad groups' bank and MySQL in step, without ever making the loop wait.
class AdGroupKeeper {
 public:
  using Done = std::function<void(bool succeeded)>;
  struct Listener {
    Task on_new_bank;  // Also when there is none any more.
    Task on_change;
  };

  AdGroupKeeper(Host& host, const Settings& settings, const Leadership& leadership,
                Listener listener);

  // Null until the region is claimed, and after another controller has taken it.
  ad_groups::Bank* bank() const { return bank_.get(); }
  // It is read once this controller leads.
  void want_bank(Done done = {});
  // For a new epoch: forgets the bank.
  void start_over();
  // Whether flush() is likely to succeed.
  bool can_store() const { return !outage_.ongoing(); }

  void note_gaps(const wins::Batch& batch);
  // Whether impressions are missing, and no operator has accepted that.
  bool has_open_gap() const { return settings_.pauses_on_gap && gap_state_.is_open(); }

  // Call it after each change to the bank.
  void note_change();
  // Calls back when all that the bank holds now is stored, or may not be.
  void flush(std::optional<audit::Entry> record, Done done);

 private:
  void tick();
  WallTime today() const;
  void step();
  void claim();
  void store();
  void drop_bank();
  // Says whether the work succeeded. If not, it turns away all who wait.
  bool end(const mysql::Background::Fault& fault);

  const Settings& settings_;
  const Leadership& leadership_;
  Listener listener_;
  prometheus::Counter& failures_;

  std::unique_ptr<ad_groups::Bank> bank_;
  std::shared_ptr<ledger::AdGroupParcel> storing_;  // Kept as it is until it is known to be stored.
  std::vector<audit::Entry> trail_;
  ledger::Gaps gaps_;
  ledger::GapState gap_state_;
  std::int64_t generation_ = 0;  // Work for an earlier one is dropped.
  std::vector<Done> waiting_;
  bool claim_is_due_ = false;
  WallTime day_ = today();  // The latest that the bank has been given since the last tick.
  SteadyTime not_before_;
  Backoff backoff_{250ms, 2s};
  log::Outage outage_{"Storing ad groups"};

  Timer ticker_;
  ledger::AdGroupClaim claim_;  // The database's thread uses it while work is pending.
  mysql::Background database_;
};

}  // namespace crosstalk::controller
