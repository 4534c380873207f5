#include "campaign_reader.hpp"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <malloc.h>

#include "campaign/tables.hpp"
#include "mysql/migrate.hpp"
#include "queries/queries.hpp"

namespace crosstalk::manager {
namespace {

using campaign::Tables;

const auto table_names = [] {
  std::vector names(campaign::table_names.begin(), campaign::table_names.end());
  names.emplace_back("crosstalk_pacing", &Tables::crosstalk_pacing);
  return names;
}();

auto pattern(std::string_view name) { return fmt::runtime(queries::sql("campaigns", name)); }

std::vector<std::string> columns_of(mysql::Connection& connection, std::string_view table) {
  std::vector<std::string> names =
      connection.query(fmt::format(pattern("columns"), fmt::arg("table", table))).columns();
  std::erase_if(names, campaign::is_bookkeeping);
  return names;
}

// `query` over the table, with `each` for each of the columns.
std::string select(std::string_view query, std::string_view each, std::string_view table,
                   std::vector<std::string> columns) {
  for (std::string& column : columns) {
    const std::string quoted = '`' + absl::StrReplaceAll(column, {{"`", "``"}}) + '`';
    column = fmt::format(pattern(each), fmt::arg("name", quoted));
  }
  return fmt::format(pattern(query), fmt::arg("table", table),
                     fmt::arg("columns", absl::StrJoin(columns, ", ")));
}

}  // namespace

std::optional<fleet::Campaigns> CampaignReader::read_changes(mysql::Connection& connection) {
  if (!std::exchange(last_read_worked_, false)) {
    mysql::migrate(connection, "pacing", {queries::sql("pacing", "version_1")});
  }
  std::string fingerprint;
  std::optional<Tables> tables;
  // One snapshot, so that an edit of several tables is seen whole or not at all.
  connection.transaction([&] {
    std::vector<std::vector<std::string>> columns;
    for (const auto& [table, member] : table_names) {
      columns.push_back(columns_of(connection, table));
      const Table sums =
          connection.query(select("fingerprint", "fingerprint_column", table, columns.back()));
      fingerprint += fmt::format("{} {} {};", absl::StrJoin(columns.back(), ","), *sums.at(0, 0),
                                 sums.at(0, 1).value_or(""));
    }
    if (fingerprint == fingerprint_) return;
    tables.emplace();
    for (std::size_t index = 0; index < table_names.size(); ++index) {
      const auto& [table, member] = table_names.at(index);
      *tables.*member = connection.query(select("rows", "column", table, columns[index]));
    }
  });
  last_read_worked_ = true;
  // A full read is most of the daemon's memory, and is rare. By the next call all of it is free.
  if (std::exchange(has_just_read_, tables.has_value()) && !tables) malloc_trim(0);
  if (!tables) return std::nullopt;

  campaigns_ = share_unchanged(campaign::compile(*tables, site_));
  fingerprint_ = std::move(fingerprint);
  return campaigns_;
}

fleet::Campaigns CampaignReader::share_unchanged(std::vector<campaign::Campaign> compiled) const {
  absl::flat_hash_map<std::string, fleet::Campaigns::value_type> known;
  for (const auto& campaign : campaigns_) known.emplace(campaign->id, campaign);
  fleet::Campaigns campaigns;
  campaigns.reserve(compiled.size());
  for (campaign::Campaign& campaign : compiled) {
    const auto& before = known[campaign.id];
    campaigns.push_back(before && *before == campaign
                            ? before
                            : std::make_shared<const campaign::Campaign>(std::move(campaign)));
  }
  return campaigns;
}

}  // namespace crosstalk::manager
