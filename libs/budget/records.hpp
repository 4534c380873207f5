#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "budget/account.hpp"
#include "wins/batch.hpp"
#include "wins/prices.hpp"

// What passes between the book, in memory, and the ledger that stores it.
namespace crosstalk::budget {

// All that another region has spent on the campaigns that the figures name.
struct RegionSpend {
  std::string region;
  std::vector<Figure> figures;
};

struct Snapshot {
  std::map<wins::Partition, wins::Position> positions;
  std::vector<wins::CreativePrice> prices;
  std::vector<Figure> figures;
  std::vector<RegionSpend> elsewhere;
};

using Lines = absl::flat_hash_map<wins::LineKey, wins::Tally>;

// To be stored all or nothing.
struct Changes {
  struct Move {
    wins::Position from;
    wins::Position to;
  };

  std::map<wins::Partition, Move> moves;
  Lines lines;
  std::vector<std::pair<wins::Partition, wins::Gap>> gaps;
  std::vector<wins::CreativePrice> prices;  // A later one replaces an earlier.

  std::size_t size() const { return moves.size() + lines.size() + gaps.size() + prices.size(); }

  // Leaves only wins: bids, pixels and clicks are counts without spend.
  void drop_counts() {
    std::erase_if(moves, [](const auto& entry) { return entry.first.event != wins::Event::win; });
    for (auto& [key, tally] : lines) tally.pixels = tally.clicks = tally.bids = 0;
    absl::erase_if(lines, [](const auto& entry) { return entry.second == wins::Tally{}; });
  }
};

}  // namespace crosstalk::budget
