#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "budget/book.hpp"
#include "core/backoff.hpp"
#include "daemon/daemon.hpp"
#include "ledger/ledger.hpp"
#include "settings.hpp"

namespace crosstalk::controller {

// Keeps the book and MySQL in step, without ever making the loop wait. Use it on the loop's thread.
class Keeper {
 public:
  struct Listener {
    Task on_new_book;  // Also when there is none any more.
    Task on_news;      // Another region has spent.
  };

  Keeper(Host& host, const Settings& settings, Listener listener);

  // Null until the region is claimed, and after another controller has taken it.
  budget::Book* book() const { return book_.get(); }
  // Only a controller that consumers talk to claims the region, so a stray one does no harm.
  void want_book();
  // False while MySQL works but is far behind: then wins should wait in Kafka.
  bool has_room() const;

  std::optional<std::string> problem() const;
  // Tries once to store what is left.
  void finish(Task done);

 private:
  struct Result;

  void step();
  void start(std::function<void(Result&)> work);
  void end(Result& result);
  void give_up_storing();

  Host& host_;
  const Settings& settings_;
  Listener listener_;
  prometheus::Counter& commits_;
  prometheus::Counter& failures_;
  prometheus::Gauge& unstored_rows_;

  std::unique_ptr<budget::Book> book_;
  std::shared_ptr<const budget::Changes> storing_;  // Kept as it is until it is known to be stored.
  bool prepared_ = false;
  bool claim_is_due_ = false;
  bool busy_ = false;
  SteadyTime not_before_;
  Backoff backoff_{250ms, 2s};
  log::Outage outage_{"The ledger"};
  Task on_finished_;

  Timer ticker_;
  ledger::Ledger ledger_;  // Only the worker uses it.
  Worker worker_;
};

}  // namespace crosstalk::controller
