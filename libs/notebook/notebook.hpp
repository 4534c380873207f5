#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "budget/forecasts.hpp"
#include "budget/slices.hpp"
#include "election/fence.hpp"

// The tables beside the ledger, which hold estimates and reservations but no spend. Calls block,
// and throw mysql::Error, or election::Superseded if their fence does not hold.
namespace crosstalk::notebook {

// The next offset of each partition of `bids`.
using Positions = std::map<wins::Partition, std::int64_t>;

// The knowledge includes exactly the bids before the positions.
struct Pages {
  std::deque<budget::CreativeKnowledge> creatives;  // Of two for one creative, the later counts.
  Positions positions;
};

struct SliceNews {
  std::int64_t revision = 0;
  std::vector<budget::Slice> slices;
};

// Creates or upgrades the tables. Throws mysql::NewerFormat.
void prepare(mysql::Connection& connection);

// It first forgets creatives that have long had no traffic.
Pages read_pages(mysql::Connection& connection, const election::Fence& fence, WallTime now);
void write_pages(mysql::Connection& connection, const election::Fence& fence, const Pages& pages);

SliceNews read_slices(mysql::Connection& connection, std::int64_t after_revision);
// Writes nothing if any region has written since that revision.
void write_slices(mysql::Connection& connection, const election::Fence& fence,
                  const std::vector<budget::Slice>& slices, std::int64_t revision);
// Notes that this region is alive. With `timeout`, it also cuts the slices of regions that have
// been silent for longer down to what they had spent, and gives those regions.
std::vector<std::string> check_in(mysql::Connection& connection, const election::Fence& fence,
                                  std::optional<Duration> timeout);

}  // namespace crosstalk::notebook
