#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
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

// A 128-bit hash of a line's key.
using LineId = std::pair<std::uint64_t, std::uint64_t>;

// A record that has been read, but is not yet known to be new.
struct Notice {
  Outcome outcome = Outcome::malformed;  // Unless it is a repeat.
  Money charge;
  WallTime hour;
  LineId line;
  // These depend on the record alone, and so come out the same in a replay.
  std::optional<Identity> identity;
  std::optional<WallTime> time;
};

// Sums one partition's records into lines, without the repeats.
class Folder {
 public:
  // `prices` may change, and must outlive the folder.
  Folder(Event event, const Rules& rules, const Prices& prices);

  // Forgets recent wins, in order to recall() those from `start` on.
  void reset_window(const WindowStart& start);
  WindowStart window_start() const { return window_.start(); }

  // Reads the first few of the records, whose notices are valid until the next call.
  std::span<const Notice> read(std::span<const Record> records, WallTime now);
  Outcome add(const Record& record, const Notice& notice);
  // For a record that is already counted: it only makes a later one a repeat. Says if it is one.
  bool recall(const Record& record, const Notice& notice);

  std::vector<Line> take_lines();

 private:
  // A tally's members that wins need, so that more of them fit the cache.
  struct Sum {
    Money spend;
    std::int64_t count = 0;
    Money estimated_spend;
    std::int64_t estimated_count = 0;
  };

  void read(const Record& record, WallTime now, Notice& notice);
  std::optional<Money> estimate(const Win& win) const;
  Sum& sum_of(const Record& record, const Notice& notice);
  Tally tally_of(const Sum& sum) const;

  Event event_;
  Rules rules_;
  const Prices& prices_;
  Parser parser_;
  RepeatWindow window_;
  std::array<Notice, 64> notices_;
  absl::flat_hash_map<LineId, Sum> sums_;
  std::vector<std::pair<LineId, LineKey>> keys_;  // Apart, so that the sums stay in the cache.
};

}  // namespace crosstalk::wins
