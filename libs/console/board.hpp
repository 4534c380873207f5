#pragma once

#include <absl/container/node_hash_map.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "console/condition.hpp"
#include "console/history.hpp"

namespace crosstalk::console {

struct Description {
  std::string name;
  Condition condition;
  Limits limits;
  Pacing pacing = Pacing::fast;
  std::string tuning;  // Any other setting whose changes belong in the timeline, as a sentence.

  bool operator==(const Description&) const = default;
};

// Campaigns or ad groups as consoles show them. Each change is written out once, for all consoles.
class Board {
 public:
  // Shared among the rows that spend, each of which gets from 24 to 720.
  static constexpr std::size_t points_max = 250'000;
  static constexpr std::size_t events_per_row_max = 30;

  void describe(const std::string& id, Description description, WallTime now);
  // These two ignore an id that has not been described.
  void measure(const std::string& id, budget::Outlay outlay, WallTime now);
  void note(const std::string& id, const std::string& change, WallTime now);
  void remove(const std::string& id);
  // No row has spent since it was last measured.
  void stand_still(WallTime now) { still_at_ = now; }

  std::size_t size() const { return rows_.size(); }
  // Callers share one list until a row comes or goes.
  using Ids = std::shared_ptr<const std::vector<std::string>>;
  Ids ids();
  // Sentences by id, in the order in which they began: the rows that have spent today, and are
  // over a limit by more than 1% and more than 0.01.
  std::vector<std::pair<std::string, std::string>> overspent(std::size_t count_max) const;
  std::size_t overspent_count() const { return overspent_.size(); }

  // Both give {"described": [...], "measured": [...], "removed": [...]}. The first is empty if
  // nothing has changed since it or forget_changes() was last called.
  std::string take_changes();
  std::string json_of(std::span<const std::string> ids) const;
  void forget_changes() { changed_ = {}; }

  // JSON arrays, which are empty for an unknown id.
  std::string history_of(const std::string& id) const;
  std::string timeline_of(const std::string& id) const;

 private:
  struct Event {
    WallTime time;
    std::optional<State> state;  // None for a change.
    std::shared_ptr<const std::string> text;
  };
  struct Row {
    Description description;
    std::optional<budget::Outlay> outlay;
    WallTime measured_at;
    History history;
    std::vector<Event> timeline;
    bool spends = false;
    bool is_overspent = false;
  };
  struct Changed {
    std::vector<std::string> described;
    std::vector<std::string> measured;
    std::vector<std::string> removed;
  };

  void record(Row& row, WallTime now, std::optional<State> state, const std::string& text);
  void set_overspent(const std::string& id, Row& row, bool is_overspent);
  std::string json_of(const Changed& changed) const;

  absl::node_hash_map<std::string, Row> rows_;
  std::weak_ptr<const std::vector<std::string>> ids_;
  Changed changed_;
  std::vector<std::string> overspent_;
  std::size_t spending_count_ = 0;
  WallTime still_at_;
  std::shared_ptr<const std::string> last_text_;  // An outage gives all rows the same.
};

// Whether anything but the rate and the forecast of its end differs.
bool has_moved(const budget::Outlay& before, const budget::Outlay& after);

// [total, daily, hourly, in flight, planned, per minute, margin, missing, ends at]
std::string figures_json(const budget::Outlay& outlay);

}  // namespace crosstalk::console
