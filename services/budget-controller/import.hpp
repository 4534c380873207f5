#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "elastic/index.hpp"
#include "entries/entry.hpp"
#include "loop/loop.hpp"
#include "mysql/connection.hpp"
#include "opening/plan.hpp"
#include "settings.hpp"

namespace crosstalk::controller {

struct ImportOrder {
  std::string caller;
  bool dry_run = false;
  std::optional<elastic::Reading> statement;  // Without one, the source is Elasticsearch.
  WallTime as_of;
  bool is_last_part = true;
};

// The steps of taking opening balances. They block, and throw if they cannot be finished, after
// which it is safe to begin again. Use it on one thread at a time.
class Import {
 public:
  // Both are the controller's part, and block too.
  struct Hooks {
    Task catch_up;  // Until MySQL has every win that Kafka has now.
    std::function<entries::Outcome(entries::Entry)> enter;
  };

  Import(const Settings& settings, Hooks hooks);

  bool is_opened();
  // Whether wins that were indexed late can no longer be expected.
  bool is_settled();
  // Gives the lines that were booked, or would be.
  std::vector<wins::Line> run(const ImportOrder& order);
  // The controller's own import, which gives way to a statement of all regions' spend.
  void run_unasked();

 private:
  WallTime read_seam(WallTime now);
  opening::IndexHistory read_history();
  elastic::Sums read_sums(std::string_view name, opening::Regions regions, WallTime from,
                          WallTime until);
  bool has_entry(const std::string& reference);
  void mark(const std::string& reference, const std::string& caller, const std::string& note);

  const Settings& settings_;
  const std::string opened_;
  const std::string settled_;
  Hooks hooks_;
  mysql::Connection database_;
  std::optional<elastic::Index> index_;
};

}  // namespace crosstalk::controller
