#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "budget/book.hpp"
#include "core/backoff.hpp"
#include "daemon/daemon.hpp"
#include "leadership.hpp"
#include "ledger/gaps.hpp"
#include "ledger/ledger.hpp"
#include "settings.hpp"

namespace crosstalk::controller {

// Keeps the book and MySQL in step, without ever making the loop wait. Use it on the loop's thread.
class Keeper {
 public:
  struct Listener {
    Task on_new_book;  // Also when there is none any more.
    Task on_news;      // Another region has spent, an entry is booked, or a gap is accepted.
  };

  Keeper(Host& host, const Settings& settings, const Leadership& leadership, Listener listener);

  // Null until the region is claimed, and after another controller has taken it.
  budget::Book* book() const { return book_.get(); }
  // It is read once this controller leads.
  void want_book();
  // For a new epoch: forgets the book.
  void start_over();

  // Books the batch if it starts at the partition's position, and says whether it did.
  bool take(const wins::Batch& batch, WallTime now);
  // Gives a partition that is new its position in an earlier cluster, and says whether it had one.
  bool inherit(const wins::Partition& partition, WallTime now);
  // Whether wins are missing, and no operator has accepted that.
  bool has_open_gap() const { return settings_.pauses_on_gap && gaps_.is_open(); }

  // False while MySQL works but is far behind: then wins should wait in Kafka.
  bool has_room(wins::Event event) const;

  // Calls back after the commit, when the entry also counts against budgets.
  void enter(entries::Entry entry, std::function<void(entries::Outcome)> done);
  // Calls back when all that the book holds now is stored, or cannot be.
  void flush(std::function<void(bool stored)> done);

  std::optional<std::string> problem() const;
  // Tries once to store what is left.
  void finish(Task done);

 private:
  struct Result;
  // Those who wait for one transaction.
  struct Waiters {
    std::vector<std::function<void(entries::Outcome)>> entries;
    std::vector<std::function<void(bool)>> flushes;

    bool empty() const { return entries.empty() && flushes.empty(); }
    // Null if the transaction is not known to be committed.
    void answer(const ledger::Receipt* receipt) const;
  };

  void tick();
  void step();
  void start(std::function<void(Result&)> work);
  void end(Result& result);
  void adopt_book(Result& result);
  void note_stored(const ledger::Parcel& parcel, const ledger::Receipt& receipt, WallTime now);
  void drop_book();
  void give_up_storing();
  void turn_waiters_away();

  Host& host_;
  const Settings& settings_;
  const Leadership& leadership_;
  Listener listener_;
  prometheus::Counter& commits_;
  prometheus::Counter& failures_;
  prometheus::Gauge& unstored_rows_;

  std::unique_ptr<budget::Book> book_;
  std::set<wins::Partition> own_partitions_;
  ledger::GapState gaps_;
  std::int64_t generation_ = 0;                    // Work for an earlier one is dropped.
  std::shared_ptr<const ledger::Parcel> storing_;  // Kept as it is until it is known to be stored.
  Waiters storing_waiters_;
  std::vector<entries::Entry> next_entries_;
  Waiters next_waiters_;
  bool prepared_ = false;
  bool claim_is_due_ = false;
  bool busy_ = false;
  // The latest that the book has been given since the last tick.
  WallTime hour_ = std::chrono::floor<std::chrono::hours>(read_clocks().wall);
  SteadyTime not_before_;
  Backoff backoff_{250ms, 2s};
  log::Outage outage_{"The ledger"};
  Task on_finished_;

  Timer ticker_;
  ledger::Ledger ledger_;  // Only the worker uses it.
  Worker worker_;
};

}  // namespace crosstalk::controller
