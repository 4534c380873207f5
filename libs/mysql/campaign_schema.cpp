#include "mysql/campaign_schema.hpp"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

#include "queries/queries.hpp"

namespace crosstalk::mysql {
namespace {

std::string schema() { return std::string{queries::file("campaign-manager-schema.sql")}; }

}  // namespace

void create_campaign_tables(Connection& connection) {
  std::vector<std::string> statements = absl::StrSplit(schema(), ";\n", absl::SkipWhitespace{});
  // With `campaigns` last, a run that is cut short leaves a database that still awaits them.
  std::ranges::reverse(statements);
  for (const std::string& statement : statements) connection.execute(statement);
}

bool awaits_campaign_tables(Connection& connection) {
  const Table tables = connection.query("SHOW TABLES");
  for (std::size_t row = 0; row < tables.row_count(); ++row) {
    const std::string_view name = tables.at(row, 0).value_or("");
    const bool is_stock = schema().find(fmt::format("EXISTS {} (", name)) != std::string::npos;
    if (name == "campaigns" || !(is_stock || name.starts_with("crosstalk_"))) return false;
  }
  return true;
}

}  // namespace crosstalk::mysql
