#pragma once

#include <optional>
#include <string>

#include "elastic/reply.hpp"
#include "elastic/settings.hpp"

namespace crosstalk::elastic {

// Spend as Elasticsearch or OpenSearch has it. Calls block, and give a whole answer or throw
// Unknown. Use it on one thread at a time.
class Index {
 public:
  // The settings must name a server.
  explicit Index(Settings settings);

  // This region's wins from `from` and before `until`.
  Sums wins(WallTime from, WallTime until);
  // Spend before a midnight: that of all regions, if the site has roll-ups.
  Sums earlier_days(WallTime midnight);
  // When the newest win was logged.
  std::optional<WallTime> last_log(WallTime now);

  // What budgets count. The days before today are read again only every few minutes.
  Reading read(WallTime now);

 private:
  struct Search {
    http_client::Client& server;
    const std::string& index;
    Precedent& precedent;
  };
  Sums sum(const Search& where, const std::string& query, WallTime from, WallTime until);

  Settings settings_;
  http_client::Client wins_server_;
  http_client::Client roll_up_server_;
  Precedent of_wins_;
  Precedent of_roll_ups_;
  Sums earlier_days_;
  WallTime earlier_days_read_at_;
};

}  // namespace crosstalk::elastic
