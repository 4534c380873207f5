#include "report_reader.hpp"

#include <fmt/format.h>

#include <array>
#include <map>

#include "core/cells.hpp"
#include "core/text.hpp"
#include "queries/queries.hpp"
#include "reports/plan.hpp"
#include "wins/prices.hpp"

namespace crosstalk::manager {
namespace {

using reports::Period;
using reports::Piece;
using reports::Source;
using Names = std::set<std::string>;

constexpr std::array table_names{"hourly", "daily", "monthly", "total", "by_exchange"};
constexpr std::size_t listed_names_max = 50'000;  // A statement has at most 65,535 values.

std::string_view sql(std::string_view name) { return queries::sql("reports", name); }

WallTime time_at(const Table& table, std::size_t row, std::size_t column) {
  return from_epoch_ms(number_at(table, row, column) * 1000);
}

// Part of a WHERE clause. Users' text is only ever among the values.
struct Conditions {
  std::string text;
  mysql::Values values;

  void require(std::string_view column, const Names& names) {
    if (names.size() > listed_names_max) throw reports::Refusal{"The filter is too wide"};
    const std::vector<char> marks(names.size(), '?');
    text += names.empty() ? " AND FALSE"
                          : fmt::format(" AND {} IN ({})", column, fmt::join(marks, ","));
    values.insert(values.end(), names.begin(), names.end());
  }
};

class Reader {
 public:
  Reader(mysql::Connection& connection, const reports::Query& query)
      : connection_{connection}, query_{query} {}

  reports::Report read() {
    const Table extent = connection_.query(sql("extent"));
    if (!extent.at(0, 0)) return {query_, {}};
    const reports::Stretch ledger{time_at(extent, 0, 0), time_at(extent, 0, 1) + 1h};

    reports::Directory directory = read_directory();
    filter_campaigns(directory);
    if (!query_.creative.only.empty()) filter_.require("creative", query_.creative.only);
    if (!query_.exchange.only.empty()) filter_exchanges(ledger);

    reports::Report report{query_, std::move(directory)};
    for (const Piece& piece : reports::plan(query_, ledger)) add(piece, sums_of(piece), report);
    return report;
  }

 private:
  Table about_campaigns(std::string_view statement, std::string_view id_column) {
    Conditions asked;
    if (!query_.campaign.only.empty()) asked.require(id_column, query_.campaign.only);
    return connection_.query(
        fmt::format(fmt::runtime(sql(statement)), fmt::arg("conditions", asked.text)),
        asked.values);
  }

  reports::Directory read_directory() {
    reports::Directory directory;
    if (!query_.advertiser.is_used() && !query_.campaign.grouped) return directory;
    const Table table = about_campaigns("directory", "id");
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      directory[text_at(table, row, 0)] = {lower_case(trim(text_at(table, row, 1))),
                                           text_at(table, row, 2)};
    }
    return directory;
  }

  void filter_campaigns(const reports::Directory& directory) {
    if (!query_.campaign.only.empty()) filter_.require("campaign", query_.campaign.only);
    if (query_.advertiser.only.empty()) return;
    Names campaigns;
    for (const auto& [id, listing] : directory) {
      if (query_.advertiser.only.contains(listing.advertiser)) campaigns.insert(id);
    }
    filter_.require("campaign", campaigns);
  }

  // The ledger keeps each name as the bidder spelt it.
  void filter_exchanges(const reports::Stretch& ledger) {
    const reports::Zone& zone = query_.zone;
    const Table table = connection_.query(
        sql("exchanges"),
        mysql::Values{
            mysql::datetime(query_.first_day ? zone.start_of(*query_.first_day) : ledger.from),
            mysql::datetime(query_.last_day ? zone.start_of(*query_.last_day + 1) : ledger.to)});
    Names spellings;
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      std::string name = text_at(table, row, 0);
      if (query_.exchange.only.contains(lower_case(name))) spellings.insert(std::move(name));
    }
    filter_.require("exchange", spellings);
  }

  bool reads_campaign() const { return query_.campaign.grouped || query_.advertiser.grouped; }

  // The hours that end one day begin the next, with the other sign, so the last are kept.
  const Table& sums_of(const Piece& piece) {
    auto& [stretch, table] = last_read_[piece.source];
    if (std::exchange(stretch, piece.stretch) != piece.stretch) table = read_sums(piece);
    return table;
  }

  Table read_sums(const Piece& piece) {
    std::vector<std::string_view> groups;
    if (query_.period == Period::hour) groups.emplace_back("starts_at");
    if (reads_campaign()) groups.emplace_back("campaign");
    if (query_.creative.grouped) groups.insert(groups.end(), {"creative", "ad_type"});
    if (query_.exchange.grouped) groups.emplace_back("exchange");
    std::string columns;
    for (const auto group : groups)
      columns.append(group == "starts_at" ? sql("hour") : group) += ',';

    Conditions conditions = filter_;
    if (piece.source != Source::total) {
      conditions.text += " AND starts_at >= ? AND starts_at < ?";
      conditions.values.insert(conditions.values.end(), {mysql::datetime(piece.stretch.from),
                                                         mysql::datetime(piece.stretch.to)});
    }
    const std::string grouping =
        groups.empty() ? "" : fmt::format("GROUP BY {}", fmt::join(groups, ","));
    Table table = connection_.query(
        fmt::format(fmt::runtime(sql("sums")), fmt::arg("columns", columns),
                    fmt::arg("table", table_names.at(static_cast<std::size_t>(piece.source))),
                    fmt::arg("conditions", conditions.text), fmt::arg("grouping", grouping),
                    fmt::arg("limit", reports::rows_max + 1)),
        conditions.values);
    if (table.row_count() > reports::rows_max) reports::refuse_as_too_long();
    return table;
  }

  void add(const Piece& piece, const Table& table, reports::Report& report) {
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      std::size_t column = 0;
      const auto text = [&] { return text_at(table, row, column++); };
      const auto sum = [&] { return piece.sign * number_at(table, row, column++); };
      wins::LineKey key{.hour = piece.day_start};
      if (query_.period == Period::hour) key.hour = time_at(table, row, column++);
      if (reads_campaign()) key.campaign = text();
      if (query_.creative.grouped) {
        key.creative = text();
        key.type = wins::ad_type_named(text());
        // As GetValues# has it.
        if (key.type == wins::AdType::unknown)
          key.type = configured().type_of(key.campaign, key.creative);
      }
      if (query_.exchange.grouped) key.exchange = text();
      report.add(std::move(key), {Money::from_nanos(sum()), sum(), sum(), sum(), sum()});
    }
  }

  const wins::Prices& configured() {
    if (configured_) return *configured_;
    configured_.emplace();
    const Table table = about_campaigns("configured_creatives", "campaign");
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      configured_->set({text_at(table, row, 0), text_at(table, row, 1),
                        wins::ad_type_named(text_at(table, row, 2))});
    }
    return *configured_;
  }

  mysql::Connection& connection_;
  const reports::Query& query_;
  Conditions filter_;
  std::map<Source, std::pair<reports::Stretch, Table>> last_read_;
  std::optional<wins::Prices> configured_;
};

}  // namespace

reports::Report read_report(mysql::Connection& connection, const reports::Query& query) {
  std::optional<reports::Report> report;
  connection.transaction([&] { report = Reader{connection, query}.read(); });
  return std::move(report).value();
}

}  // namespace crosstalk::manager
