#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wins/batch.hpp"
#include "wins/parser.hpp"
#include "wins/prices.hpp"
#include "wins/repeats.hpp"

namespace crosstalk::wins {

// How far ahead of ours another machine's clock is believed.
constexpr Duration clock_skew_max = 5min;

struct Rules {
  Duration repeat_window = 10min;
  std::size_t repeat_window_size_max = 1'000'000;
  Money price_max = Money::from_nanos(1'000'000'000);  // 1,000 CPM.
};

struct Record {
  std::int64_t offset = 0;
  WallTime time;  // Kafka's own timestamp; before 1970 if it has none.
  std::string_view value;
};

// What became of a record.
enum class Outcome {
  booked,
  booked_at_zero,
  estimated,
  repeat,
  // The rest go to the dead-letter topic.
  malformed,
  no_campaign,
  no_price,
};
constexpr std::size_t outcome_count = static_cast<std::size_t>(Outcome::no_price) + 1;

std::string_view name_of(Outcome outcome);
constexpr bool is_dead(Outcome outcome) { return outcome >= Outcome::malformed; }

// A record that has been read, but is not yet known to be new.
struct Notice {
  Outcome outcome = Outcome::malformed;  // Unless it is a repeat.
  Money charge;
  std::size_t line = 0;
  // These depend on the record alone, and so come out the same in a replay.
  std::optional<Identity> identity;
  std::optional<WallTime> time;
};

// Sums one partition's records into lines, without the repeats.
class Folder {
 public:
  // `prices` may change, and must outlive the folder.
  Folder(const Rules& rules, const Prices& prices);

  // Forgets recent wins, in order to recall() those from `start` on.
  void reset_window(const WindowStart& start);
  WindowStart window_start() const { return window_.start(); }

  // It is quickest to read several records before adding them. A notice is good until take_lines().
  Notice read(const Record& record, WallTime now);
  Outcome add(const Notice& notice, std::int64_t offset);
  // For a record that is already counted: it only makes a later one a repeat. Says if it is one.
  bool recall(const Notice& notice, std::int64_t offset);

  std::vector<Line> take_lines();

 private:
  std::optional<Money> estimate(const Win& win) const;
  std::size_t line_of(const Win& win, std::uint64_t ids_hash, WallTime time);

  Rules rules_;
  const Prices& prices_;
  Parser parser_;
  RepeatWindow window_;
  std::vector<Line> lines_;
  absl::flat_hash_map<std::uint64_t, std::size_t> lines_by_hash_;
};

}  // namespace crosstalk::wins
