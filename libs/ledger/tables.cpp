#include "ledger/tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "audit/audit.hpp"
#include "core/text.hpp"
#include "core/utc.hpp"
#include "ledger/gaps.hpp"
#include "mysql/migrate.hpp"
#include "queries/queries.hpp"

namespace crosstalk::ledger {
namespace {

using budget::Periods;
using budget::Span;
using mysql::Values;
using wins::LineKey;

std::string sql_for(std::string_view table, std::string_view name) {
  return fmt::format(fmt::runtime(sql(name)), fmt::arg("table", table),
                     fmt::arg("add_tally", sql("add_tally")),
                     fmt::arg("changed_campaigns", sql("changed_campaigns")));
}

std::string text_of(auto enumerator) { return std::string{wins::name_of(enumerator)}; }

// MySQL reads YYYYMMDDhhmmss as a DATETIME.
std::int64_t datetime_of(WallTime time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date{day};
  const std::chrono::hh_mm_ss clock{time - day};
  const std::int64_t digits =
      (int{date.year()} * 100LL + unsigned{date.month()}) * 100 + unsigned{date.day()};
  return ((digits * 100 + clock.hours().count()) * 100 + clock.minutes().count()) * 100;
}

WallTime utc_day_of(WallTime time) { return std::chrono::floor<std::chrono::days>(time); }

// Sums the lines that `coarsen` gives the same key. A row starts with that key's `columns`.
template <typename Coarsen, typename Columns>
void add_sums(mysql::Connection& connection, const std::string& statement,
              const std::string& region, const std::string& kind, const budget::Lines& lines,
              Coarsen coarsen, Columns columns) {
  absl::flat_hash_map<LineKey, wins::Tally> sums;
  for (const auto& [key, tally] : lines) sums[coarsen(key)] += tally;
  Values cells;
  for (const auto& [key, tally] : sums) {
    std::ranges::move(columns(key), std::back_inserter(cells));
    cells.insert(cells.end(),
                 {region, tally.spend.nanos(), tally.wins, tally.estimated_spend.nanos(),
                  tally.estimated_wins, tally.adjusted_spend.nanos(), tally.pixels, tally.clicks,
                  tally.bids, kind});
  }
  connection.execute_rows(statement, cells);
}

wins::Partition partition_at(const Table& table, std::size_t row) {
  return {text_at(table, row, 0), text_at(table, row, 1),
          static_cast<std::int32_t>(number_at(table, row, 2)),
          wins::event_named(text_at(table, row, table.column("event").value()))};
}

}  // namespace

std::string_view sql(std::string_view name) { return queries::sql("ledger", name); }

void prepare_tables(mysql::Connection& connection) {
  mysql::migrate(
      connection, "ledger",
      {queries::sql("ledger-schema", "version_1"), queries::sql("ledger-schema", "version_2"),
       queries::sql("ledger-schema", "version_3")});
  audit::migrate(connection);
}

std::map<wins::Partition, wins::Position> read_positions(mysql::Connection& connection) {
  std::map<wins::Partition, wins::Position> positions;
  const Table table = connection.query(sql("positions"));
  for (std::size_t row = 0; row < table.row_count(); ++row) {
    const auto number = [&](std::size_t column) { return number_at(table, row, column); };
    positions[partition_at(table, row)] = {
        number(3),
        number(4),
        from_epoch_ms(number(5)),
        {number(6), from_epoch_ms(number(7)), static_cast<std::int32_t>(number(8))},
        from_epoch_ms(number(9))};
  }
  return positions;
}

std::set<wins::Partition> read_own_partitions(mysql::Connection& connection,
                                              const std::string& region) {
  std::set<wins::Partition> partitions;
  const Table table = connection.query(sql("own_partitions"), Values{region});
  for (std::size_t row = 0; row < table.row_count(); ++row) {
    partitions.insert(partition_at(table, row));
  }
  return partitions;
}

std::vector<wins::CreativePrice> read_prices(mysql::Connection& connection,
                                             const std::string& region) {
  std::vector<wins::CreativePrice> prices;
  const Table table = connection.query(sql("prices"), Values{region});
  prices.reserve(table.row_count());
  for (std::size_t row = 0; row < table.row_count(); ++row) {
    prices.push_back({text_at(table, row, 0), text_at(table, row, 1),
                      wins::ad_type_named(text_at(table, row, 2)),
                      Money::from_nanos(number_at(table, row, 3))});
  }
  return prices;
}

std::vector<budget::Figure> read_figures(mysql::Connection& connection, const std::string& region,
                                         std::int64_t after_revision, const Periods& now) {
  std::vector<budget::Figure> figures;
  const auto read = [&](std::string_view from, Span span, WallTime start) {
    Values values{region, after_revision, region};
    if (span != Span::total) values.emplace_back(datetime_of(start));
    const Table table =
        connection.query(sql_for(from, span == Span::total ? "totals" : "period"), values);
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      figures.push_back({text_at(table, row, 0), text_at(table, row, 1),
                         wins::ad_type_named(text_at(table, row, 2)), span, start,
                         Money::from_nanos(number_at(table, row, 3))});
    }
  };
  read("crosstalk_spend_total", Span::total, {});

  // The daily roll-up has the days of UTC. Any other day is the sum of its hours.
  const bool has_roll_up = now.day == utc_day_of(now.day) && now.day_end == now.day + 24h;
  if (has_roll_up) read("crosstalk_spend_daily", Span::day, now.day);
  const Table hours = connection.query(
      sql("hours_since"), Values{datetime_of(has_roll_up ? now.hour : now.day), region});
  for (std::size_t row = 0; row < hours.row_count(); ++row) {
    const WallTime hour = from_epoch_ms(number_at(hours, row, 0) * 1000);
    const std::size_t first = figures.size();
    read("crosstalk_spend_hourly", Span::hour, hour);
    if (has_roll_up && hour < now.day_end) continue;
    for (std::size_t index = first, end = figures.size(); index < end; ++index) {
      budget::Figure& of_day =
          hour < now.hour ? figures[index] : figures.emplace_back(budget::Figure{figures[index]});
      of_day.span = Span::day;
      of_day.start = now.day_of(hour);
    }
  }
  return figures;
}

bool move_position(mysql::Connection& connection, const std::string& region,
                   const wins::Partition& partition, const budget::Changes::Move& move) {
  const auto& [from, to] = move;
  const std::string_view table =
      partition.event == wins::Event::bid ? "crosstalk_bid_positions" : "crosstalk_positions";
  Values values{to.next_offset,
                to.last_record,
                epoch_ms(to.latest_time),
                to.window.offset,
                epoch_ms(to.window.clock),
                to.window.doubts,
                epoch_ms(to.counted_since),
                region,
                partition.cluster,
                partition.topic,
                partition.index,
                text_of(partition.event)};
  if (from == wins::Position{}) {
    return connection.execute(sql_for(table, "first_position"), values) == 1;
  }
  values.insert(values.end(), {from.next_offset, from.last_record});
  return connection.execute(sql_for(table, "move_position"), values) == 1;
}

void add_spend(mysql::Connection& connection, const std::string& region, std::int64_t revision,
               const budget::Lines& lines, const std::string& kind) {
  const auto add_to_periods = [&](std::string_view table, WallTime (*start_of)(WallTime)) {
    add_sums(
        connection, sql_for(table, "add_to_periods"), region, kind, lines,
        [&](LineKey key) {
          key.hour = start_of(key.hour);
          return key;
        },
        [](const LineKey& key) {
          return Values{datetime_of(key.hour), key.campaign, key.creative, text_of(key.type),
                        key.exchange};
        });
  };
  add_to_periods("crosstalk_spend_hourly", [](WallTime hour) { return hour; });
  add_to_periods("crosstalk_spend_daily", utc_day_of);
  add_to_periods("crosstalk_spend_monthly", utc::month_start);
  add_sums(
      connection, sql_for("crosstalk_spend_by_exchange", "add_to_exchanges"), region, kind, lines,
      [](const LineKey& key) { return LineKey{.exchange = key.exchange, .hour = key.hour}; },
      [](const LineKey& key) { return Values{datetime_of(key.hour), key.exchange}; });
  add_sums(
      connection, sql_for("crosstalk_spend_total", "add_to_totals"), region, kind, lines,
      [](const LineKey& key) { return LineKey{key.campaign, key.creative, key.type}; },
      [&](const LineKey& key) {
        return Values{key.campaign, key.creative, text_of(key.type), revision};
      });
}

void write_changes(mysql::Connection& connection, const std::string& region, std::int64_t revision,
                   const budget::Changes& changes) {
  add_spend(connection, region, revision, changes.lines);

  write_gaps(connection, region, changes.gaps);

  Values prices;
  for (const wins::CreativePrice& price : changes.prices) {
    prices.insert(prices.end(), {region, price.campaign, price.creative, text_of(price.type),
                                 price.highest.nanos()});
  }
  connection.execute_rows(sql("set_prices"), prices);
}

}  // namespace crosstalk::ledger
