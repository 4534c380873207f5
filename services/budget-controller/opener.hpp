#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>

#include "daemon/daemon.hpp"
#include "import.hpp"
#include "keeper.hpp"

namespace crosstalk::controller {

// Sees to it that the ledger has its opening balances, and serves POST /import-spend. Use it on the
// loop's thread.
class Opener {
 public:
  // Every win that Kafka had at this time is in the book.
  using CompleteAt = std::function<std::optional<SteadyTime>()>;

  Opener(Host& host, const Settings& settings, Leadership& leadership, Keeper& keeper,
         CompleteAt complete_at);
  ~Opener() { stopping_ = true; }

  // Until then, the ledger may lack what was spent before it, and nothing may be permitted.
  bool is_open() const { return !is_needed_ || opened_; }
  std::optional<std::string> problem() const;
  // For when the ledger may have been replaced.
  void look_again();

 private:
  void step();
  void serve(const http::Request& request, const http::Respond& respond);
  // Runs `work` on the worker, and then `done` on the loop, with the cause if it threw.
  void start(Task work, std::function<void(const std::string& fault)> done);

  // On the worker: has the loop run `begin`, and waits for the result that it gives.
  template <typename Result>
  Result await(const std::function<void(std::function<void(Result)>)>& begin);
  void catch_up();

  Loop& loop_;
  const Settings& settings_;
  Keeper& keeper_;
  CompleteAt complete_at_;
  const bool is_needed_;
  bool opened_ = false;
  int pending_ = 0;
  SteadyTime due_at_;
  Backoff retry_{250ms, 10s};
  Backoff settling_{15s, 5min};
  std::string fault_;
  log::Outage outage_{"Taking opening balances"};
  Timer ticker_;

  std::atomic<bool> stopping_ = false;
  Import import_;  // Only the worker uses it.
  Worker worker_;
};

}  // namespace crosstalk::controller
