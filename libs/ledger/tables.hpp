#pragma once

#include <set>
#include <string>

#include "budget/records.hpp"
#include "core/cells.hpp"
#include "mysql/connection.hpp"

// Between rows and records, within the caller's transaction.
namespace crosstalk::ledger {

std::string_view sql(std::string_view name);
// Creates or upgrades them. Not within a transaction, which it would commit.
void prepare_tables(mysql::Connection& connection);

std::map<wins::Partition, wins::Position> read_positions(mysql::Connection& connection);
// Those that this region was the last to count.
std::set<wins::Partition> read_own_partitions(mysql::Connection& connection,
                                              const std::string& region);
std::vector<wins::CreativePrice> read_prices(mysql::Connection& connection,
                                             const std::string& region);
// Totals, and the current and later periods, of the campaigns that changed after a revision.
std::vector<budget::Figure> read_figures(mysql::Connection& connection, const std::string& region,
                                         std::int64_t after_revision, const budget::Periods& now);

// False if the stored position is not where the move starts.
bool move_position(mysql::Connection& connection, const std::string& region,
                   const wins::Partition& partition, const budget::Changes::Move& move);
// `kind` is that of the lines' accounts: campaign or ad_group.
void add_spend(mysql::Connection& connection, const std::string& region, std::int64_t revision,
               const budget::Lines& lines, const std::string& kind = "campaign");
// All but the moves.
void write_changes(mysql::Connection& connection, const std::string& region, std::int64_t revision,
                   const budget::Changes& changes);

}  // namespace crosstalk::ledger
