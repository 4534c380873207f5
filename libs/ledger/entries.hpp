#pragma once

#include <span>
#include <string>
#include <vector>

#include "entries/entry.hpp"
#include "mysql/connection.hpp"

// Entries in their tables, within the caller's transaction.
namespace crosstalk::ledger {

// Writes those whose reference is new, with their sums and their audit entries.
void write_entries(mysql::Connection& connection, const std::string& region, std::int64_t revision,
                   std::span<const entries::Entry> entries, WallTime now);

// What write_entries() did with each, in the transaction of that revision.
std::vector<entries::Outcome> read_outcomes(mysql::Connection& connection,
                                            const std::string& region, std::int64_t revision,
                                            std::span<const entries::Entry> entries);

}  // namespace crosstalk::ledger
