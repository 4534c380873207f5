#include "campaign_tables.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "campaign/tables.hpp"
#include "mysql/campaign_schema.hpp"
#include "mysql/migrate.hpp"
#include "queries/queries.hpp"

namespace crosstalk::ctl {
namespace {

using namespace campaign_file;
using fmt::arg;

std::string_view stock_schema() { return queries::file("campaign-manager-schema.sql"); }

auto pattern(std::string_view name, std::string_view file = "campaign-file") {
  return fmt::runtime(queries::sql(file, name));
}

std::string quoted(const std::string& column) {
  return '`' + absl::StrReplaceAll(column, {{"`", "``"}}) + '`';
}

std::string joined(const std::vector<std::string>& parts) {
  return fmt::format("{}", fmt::join(parts, ", "));
}

mysql::Value value_of(const Cell& cell) { return cell ? mysql::Value{*cell} : mysql::Value{}; }

}  // namespace

CampaignTables::CampaignTables(mysql::Connection& connection)
    : connection_{connection}, shapes_{sheets_of_schema(stock_schema())} {
  const Table listed = connection.query(queries::sql("campaign-file", "columns"));
  Sheets found;
  for (std::size_t row = 0; row < listed.row_count(); ++row) {
    const auto at = [&](std::size_t column) { return listed.at(row, column).value_or(""); };
    found[std::string{at(0)}].columns.push_back(Column::of(at(1), at(2), at(3) == "YES"));
  }
  for (auto& [table, shape] : shapes_) {
    if (found.contains(table)) {
      shape = found.at(table);
    } else {
      missing_.push_back(table);
    }
  }
  has_pacing_table_ = found.contains("crosstalk_pacing");
}

void CampaignTables::create_missing() {
  mysql::migrate(connection_, "pacing", {queries::sql("pacing", "version_1")});
  has_pacing_table_ = true;
  if (missing_.empty()) return;
  mysql::create_campaign_tables(connection_);
  missing_.clear();
}

Sheets CampaignTables::read(Lock lock) {
  Sheets sheets = shapes_;
  for (auto& [table, sheet] : sheets) {
    if (std::ranges::count(missing_, table) > 0) continue;
    std::vector<std::string> columns;
    for (const Column& column : sheet.columns) {
      if (campaign::is_bookkeeping(column.name)) continue;
      columns.push_back(
          fmt::format(pattern("column", "campaigns"), arg("name", quoted(column.name))));
    }
    const auto select = lock == Lock::none ? pattern("rows", "campaigns") : pattern("locked_rows");
    sheet.add_rows(connection_.query(
        fmt::format(select, arg("table", table), arg("columns", joined(columns)))));
  }
  add_pacings(sheets.at("campaigns"));
  return sheets;
}

void CampaignTables::add_pacings(Sheet& campaigns) {
  if (campaigns.column("pacing") != nullptr) return;  // The site's own.
  // Not nullable, so that a file that leaves it out keeps it.
  campaigns.columns.push_back({.name = "pacing", .type = Column::pacing, .nullable = false});
  if (!has_pacing_table_) return;
  const Table stored = connection_.query(queries::sql("pacing", "read_all"));
  for (std::size_t row = 0; row < stored.row_count(); ++row) {
    const std::int64_t id = parse_number(*stored.at(row, 0)).value();
    const auto found = std::ranges::lower_bound(campaigns.rows, id, {},
                                                [](const Record& each) { return id_in(each); });
    if (found != campaigns.rows.end() && id_in(*found) == id)
      (*found)["pacing"] = *stored.at(row, 1);
  }
}

void CampaignTables::write_pacing(const Change& change) {
  if (shapes_.at("campaigns").column("pacing") != nullptr) return;
  if (const Cell pacing = cell_of(change.after.record, "pacing")) {
    connection_.execute(queries::sql("pacing", "write"), mysql::Values{change.id, *pacing});
  } else if (change.is_new) {
    connection_.execute(queries::sql("pacing", "delete"), mysql::Values{change.id});
  }
}

void CampaignTables::insert(std::string_view table, Record record, const std::string& now) {
  record["created_at"] = record["updated_at"] = now;
  std::vector<std::string> columns;
  mysql::Values values;
  for (const Column& column : shapes_.at(std::string{table}).columns) {
    const Cell cell = cell_of(record, column.name);
    // Any other default would be a change at the next apply.
    if (!cell && (!column.nullable || campaign::is_bookkeeping(column.name))) continue;
    columns.push_back(quoted(column.name));
    values.push_back(value_of(cell));
  }
  const std::vector<std::string> marks(columns.size(), "?");
  connection_.execute(fmt::format(pattern("insert"), arg("table", table),
                                  arg("columns", joined(columns)), arg("marks", joined(marks))),
                      values);
}

void CampaignTables::update(const Change& change, const std::string& now) {
  const std::string table{change.section->table};
  std::vector<std::string> assignments;
  mysql::Values values;
  const auto assign = [&](const std::string& column, const Cell& cell) {
    assignments.push_back(quoted(column) + " = ?");
    values.push_back(value_of(cell));
  };
  for (const std::string& column : change.changed_columns()) {
    if (shapes_.at(table).column(column) == nullptr) continue;
    assign(column, cell_of(change.after.record, column));
  }
  if (shapes_.at(table).column("updated_at") != nullptr) assign("updated_at", now);
  if (assignments.empty()) return;
  values.emplace_back(change.id);
  connection_.execute(
      fmt::format(pattern("update"), arg("table", table), arg("assignments", joined(assignments))),
      values);
}

void CampaignTables::write(const Change& change, const std::string& now) {
  const Section& section = *change.section;
  change.is_new ? insert(section.table, change.after.record, now) : update(change, now);
  if (&section == &campaigns_section) write_pacing(change);

  const auto for_owner = [&](std::string_view statement) {
    connection_.execute(fmt::format(pattern(statement), arg("table", section.rule_links),
                                    arg("owner", section.owner_column)),
                        mysql::Values{change.id});
  };
  // A new row must not inherit what a deleted one with its id left behind.
  if (!section.rule_links.empty() && (change.is_new || change.changes_rules())) {
    for_owner("delete_links");
    for (const Record& link : link_rows(change)) insert(section.rule_links, link, now);
  }
  if (section.is_creative && (change.is_new || change.changes_attributes())) {
    for_owner("delete_attributes");
    for_owner("release_attributes");
    for (const Record& attribute : attribute_rows(change)) insert(attributes_table, attribute, now);
  }
}

}  // namespace crosstalk::ctl
