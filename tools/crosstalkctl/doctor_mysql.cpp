#include <fmt/format.h>
#include <fmt/ranges.h>

#include "campaign_tables.hpp"
#include "daemon/bid_max.hpp"
#include "doctor.hpp"
#include "queries/queries.hpp"

namespace crosstalk::ctl {
namespace {

constexpr int table_access_denied = 1142;
constexpr int column_access_denied = 1143;

std::string_view sql(std::string_view name) { return queries::sql("doctor", name); }

// By right, the tables on which it is lacking.
std::map<std::string, std::vector<std::string>> lacking_rights(mysql::Connection& database,
                                                               const CampaignTables& tables) {
  std::map<std::string, std::vector<std::string>> lacking;
  const auto need = [&](const char* right, std::string_view table, std::string_view column = "id") {
    try {
      database.execute(fmt::format(fmt::runtime(sql(right)), fmt::arg("table", table),
                                   fmt::arg("column", column)));
    } catch (const mysql::Error& refusal) {
      if (refusal.code() != table_access_denied && refusal.code() != column_access_denied) throw;
      lacking[right].emplace_back(table);
    }
  };
  for (const campaign_file::Section& section : campaign_file::sections) {
    // The API changes budgets and prices there.
    const bool has_money = !section.owner_column.empty();
    if (has_money && std::ranges::count(tables.missing(), section.table) == 0)
      need("UPDATE", section.table);
  }
  need("CREATE", "crosstalk_versions");
  const Table own = database.query(sql("own_tables"));
  for (std::size_t row = 0; row < own.row_count(); ++row) {
    for (const char* right : {"SELECT", "INSERT", "UPDATE", "DELETE"}) {
      need(right, *own.at(row, 0), *own.at(row, 1));
    }
  }
  return lacking;
}

void examine_campaigns(CampaignTables& tables, std::optional<Money> bid_max,
                       Examination& examination) {
  const campaign_file::Sheets sheets = tables.read(CampaignTables::Lock::none);
  examination.ok(fmt::format("campaigns in the tables: {}", sheets.at("campaigns").rows.size()));
  for (const auto& [id, obstacles] : campaign_file::obstacles_in(sheets, bid_max)) {
    examination.warn(fmt::format("campaign {} is runnable, but cannot run", id), obstacles.front());
  }
}

}  // namespace

void examine_mysql(Context& context, Examination& examination) {
  Table server;
  if (!examination.attempt([&] { server = context.database().query(sql("server")); },
                           "Start MySQL, or correct mysql.login (the variable JDBC): "
                           "jdbc:mysql://host:3306/database?user=U&password=P")) {
    return;
  }
  const auto at = [&server](std::size_t column) { return server.at(0, column).value_or(""); };
  examination.ok(fmt::format("version {}, database {}, as {}", at(0), at(3), at(2)));
  if (at(1) != "0" && at(1) != "OFF") {
    examination.fail("the server is read-only", "Point mysql.login at the primary.");
  }
  CampaignTables tables{context.database()};
  for (const auto& [right, names] : lacking_rights(context.database(), tables)) {
    examination.fail(fmt::format("no right to {} on {}", right, fmt::join(names, ", ")),
                     fmt::format("GRANT {} ON `{}`.* to the account {}.", right, at(3), at(2)));
  }
  std::vector<std::string> missing = tables.missing();
  std::erase(missing, "report_commands");  // No daemon reads it.
  if (!missing.empty()) {
    return examination.fail(
        fmt::format("these tables are missing or hidden: {}", fmt::join(missing, ", ")),
        "Name the campaign manager's database in mysql.login and grant SELECT on it, or have "
        "`crosstalkctl campaigns apply` create them.");
  }
  examination.attempt(
      [&] { examine_campaigns(tables, read_bid_max(context.config()), examination); },
      "Grant SELECT on the tables, and bring them to the columns of "
      "queries/campaign-manager-schema.sql.");
}

}  // namespace crosstalk::ctl
