#include "ledger/entries.hpp"

#include <set>

#include "audit/audit.hpp"
#include "ledger/tables.hpp"

namespace crosstalk::ledger {
namespace {

using entries::Entry;
using entries::Outcome;
using mysql::Values;

void write_lines(mysql::Connection& connection, const Entry& entry, budget::Lines& sums) {
  Values cells;
  std::int64_t number = 0;
  for (const auto& [key, tally] : entry.lines) {
    cells.insert(cells.end(), {entry.reference, ++number, mysql::datetime(key.hour), key.campaign,
                               key.creative, std::string{wins::name_of(key.type)}, key.exchange,
                               tally.spend.nanos(), tally.wins, tally.pixels, tally.clicks});
    sums[key] += {.spend = tally.spend,
                  .wins = tally.wins,
                  .adjusted_spend = tally.spend,
                  .pixels = tally.pixels,
                  .clicks = tally.clicks};
  }
  connection.execute_rows(sql("add_entry_lines"), cells);
}

}  // namespace

void write_entries(mysql::Connection& connection, const std::string& region, std::int64_t revision,
                   std::span<const Entry> entries, WallTime now) {
  if (entries.empty()) return;
  std::int64_t room = entries::magnitude_max - number_at(connection.query(sql("magnitude")), 0, 0);
  budget::Lines sums;
  std::vector<audit::Entry> trail;
  for (const Entry& entry : entries) {
    const std::int64_t magnitude = magnitude_of(entry);
    const std::string kind{name_of(entry.kind)};
    const Values row{entry.reference, kind,     mysql::datetime(now), entry.caller, entry.note,
                     region,          revision, digest_of(entry),     magnitude};
    if (magnitude > room || connection.execute(sql("add_entry"), row) == 0) continue;
    room -= magnitude;
    write_lines(connection, entry, sums);
    trail.push_back({now, entry.caller, kind, "entry " + entry.reference, "null", to_json(entry)});
  }
  add_spend(connection, region, revision, sums);
  audit::write(connection, region, trail);
}

std::vector<Outcome> read_outcomes(mysql::Connection& connection, const std::string& region,
                                   std::int64_t revision, std::span<const Entry> entries) {
  std::vector<Outcome> outcomes;
  std::set<std::string_view> booked;
  for (const Entry& entry : entries) {
    const Table row = connection.query(sql("entry"), Values{entry.reference});
    if (row.row_count() == 0) {
      outcomes.push_back(Outcome::too_large);
    } else if (number_at(row, 0, 0) != digest_of(entry)) {
      outcomes.push_back(Outcome::conflict);
    } else {
      const bool is_new = row.at(0, 1) == region && number_at(row, 0, 2) == revision &&
                          booked.insert(entry.reference).second;
      outcomes.push_back(is_new ? Outcome::booked : Outcome::repeated);
    }
  }
  return outcomes;
}

}  // namespace crosstalk::ledger
