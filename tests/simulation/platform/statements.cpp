// What each statement of queries/ does, for one region. A value's index is that of its mark there.
#include <algorithm>

#include "simulation/platform/database.hpp"

namespace crosstalk::sim {
namespace {

using mysql::Value;
using mysql::Values;
using Call = Database::Call;
using Cells = Database::Cells;

constexpr std::size_t tally_size = 8;

Values copy_of(Cells cells) { return {cells.begin(), cells.end()}; }

const Values* find(Database& database, std::string_view table, Cells key) {
  const Database::Rows& rows = database.rows(table);
  const auto found = rows.find(copy_of(key));
  return found == rows.end() ? nullptr : &found->second;
}

// Adds a row to the answer. Only the last column has a name.
void answer(Call& call, Cells first, Cells second = {}, const char* last_name = "") {
  if (call.answer.columns().empty()) {
    std::vector<std::string> columns(first.size() + second.size());
    columns.back() = last_name;
    call.answer = Table{std::move(columns)};
  }
  for (const Cells cells : {first, second}) {
    for (const Value& cell : cells) {
      call.answer.append(std::holds_alternative<std::string>(cell)
                             ? text_of(cell)
                             : std::to_string(number_of(cell)));
    }
  }
}

// Without the region, which comes first.
void select_all(Database& database, Call& call, std::string_view table) {
  for (const auto& [key, rest] : database.rows(table)) answer(call, Cells{key}.subspan(1), rest);
}

void replace_rows(Database& database, Cells cells, std::string_view table, std::size_t key_size,
                  std::size_t width) {
  for (; !cells.empty(); cells = cells.subspan(width)) {
    database.put(table, cells.first(key_size), copy_of(cells.first(width).subspan(key_size)));
  }
}

// Each row ends with a tally and the kind of account.
template <std::size_t key_size, std::size_t width>
void add_tallies(Database& database, Call& call) {
  for (Cells cells = call.values; !cells.empty(); cells = cells.subspan(width)) {
    Values sums = copy_of(cells.subspan(width - 1 - tally_size, tally_size));
    if (const Values* old = find(database, call.table, cells.first(key_size))) {
      std::ranges::transform(sums, *old, sums.begin(), [](const Value& a, const Value& b) {
        return number_of(a) + number_of(b);
      });
    }
    database.put(call.table, cells.first(key_size), std::move(sums));
  }
}

void move_position(Database& database, Call& call) {
  const Cells key = call.values.subspan(8, 4);
  const Cells expected = call.values.subspan(12);  // Nothing for a first position.
  const Values* held = find(database, call.table, key);
  if (held != nullptr ? !std::ranges::equal(Cells{*held}.first(2), expected) : !expected.empty())
    return;
  database.put(call.table, key, copy_of(call.values.first(7)));
  call.matched = 1;
}

std::int64_t epoch_of(Database& database, const Call& call) {
  const Values* held = find(database, "leaders", call.values.first(2));
  return held != nullptr ? number_of(held->front()) : 0;
}

void select_epoch(Database& database, Call& call) {
  answer(call, Values{epoch_of(database, call)});
}

void select_has_seat(Database& database, Call& call) {
  answer(call, Values{database.lock_holder() == call.connection ? 1 : 0});
}

void ignore(Database& /*database*/, Call& /*call*/) {}

// clang-format off
const std::map<std::string_view, Statement> statements{
  {"leaders/limit_idle_time", ignore},
  {"leaders/limit_silence", ignore},
  {"leaders/epoch", select_epoch},
  {"leaders/hold_epoch", select_epoch},
  {"leaders/raise_epoch", [](Database& database, Call& call) {
     const std::int64_t next = epoch_of(database, call) + 1;
     database.put("leaders", call.values.first(2), Values{std::max(next, number_of(call.values[2]))});
     if (next > 1) reached(text_of(call.values[1]) == "manager" ? "managers' new epochs" : "controllers' new epochs");
   }},
  {"leaders/has_seat", select_has_seat},
  {"leaders/take_seat", [](Database& database, Call& call) {
     if (database.lock_holder() == nullptr) database.set_lock_holder(call.connection);
     select_has_seat(database, call);
   }},
  {"leaders/leave_seat", [](Database& database, Call& call) {
     select_has_seat(database, call);
     if (database.lock_holder() == call.connection) database.set_lock_holder(nullptr);
   }},

  {"ledger/claim", [](Database& database, Call& call) {
     const Values* held = find(database, "regions", call.values);
     database.put("regions", call.values, held ? Values{number_of(held->at(0)) + 1, held->at(1)} : Values{1, 0});
   }},
  {"ledger/lock_region", [](Database& database, Call& call) {
     if (const Values* held = find(database, "regions", call.values)) answer(call, *held);
   }},
  {"ledger/set_revision", [](Database& database, Call& call) {
     const Cells region = call.values.last(1);
     database.put("regions", region, Values{find(database, "regions", region)->at(0), call.values[0]});
   }},
  {"ledger/regions", [](Database& database, Call& call) {
     for (const auto& [key, rest] : database.rows("regions")) answer(call, key, rest);
   }},
  {"ledger/positions", [](Database& database, Call& call) {
     for (auto [key, rest] : database.rows("crosstalk_positions")) {
       rest.push_back(key.back());
       answer(call, Cells{key}.first(3), rest, "event");
     }
   }},
  {"ledger/first_position", move_position},
  {"ledger/move_position", move_position},
  {"ledger/own_partitions", [](Database& database, Call& call) {
     for (const auto& [key, rest] : database.rows("crosstalk_positions")) answer(call, key, {}, "event");
   }},
  {"ledger/open_gap", ignore},
  {"ledger/any_open_gap", ignore},
  {"ledger/add_gap", [](Database& database, Call& call) { replace_rows(database, call.values, "gaps", 7, 7); }},
  {"ledger/prices", [](Database& database, Call& call) { select_all(database, call, "prices"); }},
  {"ledger/set_prices", [](Database& database, Call& call) { replace_rows(database, call.values, "prices", 4, 5); }},
  {"ledger/add_to_periods", add_tallies<4, 15>},
  {"ledger/add_to_exchanges", add_tallies<1, 12>},
  {"ledger/add_to_totals", add_tallies<3, 14>},
  {"ledger/totals", [](Database& database, Call& call) {
     for (const auto& [key, tally] : database.rows(call.table)) answer(call, key, Cells{tally}.first(1));
   }},
  {"ledger/period", [](Database& database, Call& call) {
     for (const auto& [key, tally] : database.rows(call.table)) {
       if (key[0] == call.values[3]) answer(call, Cells{key}.subspan(1), Cells{tally}.first(1));
     }
   }},
  {"ledger/hours_since", [](Database& database, Call& call) {
     for (const auto& [key, tally] : database.rows("crosstalk_spend_by_exchange")) {
       if (key[0] >= call.values[0]) answer(call, Values{epoch_ms(time_of(key[0])) / 1000});
     }
   }},
  {"ledger/magnitude", [](Database&, Call& call) { answer(call, Values{0}); }},
  {"ledger/add_entry", [](Database& database, Call& call) {
     const Cells row = call.values;
     if (find(database, "entries", row.first(1))) return;
     database.put("entries", row.first(1), Values{row[7], row[5], row[6]});
     call.matched = 1;
   }},
  {"ledger/add_entry_lines", ignore},
  {"ledger/entry", [](Database& database, Call& call) {
     if (const Values* entry = find(database, "entries", call.values)) answer(call, *entry);
   }},
  {"audit/write", [](Database& database, Call& call) { replace_rows(database, call.values, "audit", 7, 7); }},

  {"notebook/forget_forecasts", ignore},
  {"notebook/read_forecasts", [](Database& database, Call& call) {
     for (const auto& [key, rest] : database.rows("forecasts")) answer(call, Cells{key}.subspan(1), Cells{rest}.last(1));
   }},
  {"notebook/write_forecasts", [](Database& database, Call& call) { replace_rows(database, call.values, "forecasts", 3, 6); }},
  {"notebook/read_positions", [](Database& database, Call& call) { select_all(database, call, "bids_read"); }},
  {"notebook/write_positions", [](Database& database, Call& call) { replace_rows(database, call.values, "bids_read", 4, 5); }},
  {"notebook/read_revision", [](Database&, Call& call) { answer(call, Values{0}); }},
  {"notebook/lock_revision", [](Database&, Call& call) { answer(call, Values{0}); }},
  {"slice-holders/check_in", ignore},
  {"slice-holders/silent_regions", ignore},

  {"manager/forget_restored_receipts", ignore},
  {"manager/note_take_over", ignore},
  {"manager/read_memory", [](Database& database, Call& call) { select_all(database, call, "memory"); }},
  {"manager/write_memory", [](Database& database, Call& call) { replace_rows(database, call.values, "memory", 3, 4); }},
  {"manager/sweep_memory", [](Database& database, Call& call) {
     for (const auto& [key, rest] : Database::Rows{database.rows("memory")}) {
       if (key[1] == call.values[1] && text_of(rest[0]).empty()) database.put("memory", key, std::nullopt);
     }
   }},
};
// clang-format on

}  // namespace

Statement statement_named(std::string_view name) {
  const auto found = statements.find(name);
  return found == statements.end() ? nullptr : found->second;
}

WallTime time_of(const Value& digits) {
  const auto pair_at = [&](std::int64_t place) {
    return static_cast<int>(number_of(digits) / place % 100);
  };
  const std::chrono::year year{static_cast<int>(number_of(digits) / 10'000'000'000)};
  return std::chrono::sys_days{year / pair_at(100'000'000) / pair_at(1'000'000)} +
         std::chrono::hours{pair_at(10'000)};
}

}  // namespace crosstalk::sim
