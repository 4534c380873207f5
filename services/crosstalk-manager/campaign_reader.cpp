#include "campaign_reader.hpp"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <malloc.h>

#include <array>
#include <set>

#include "core/text.hpp"
#include "queries/queries.hpp"

namespace crosstalk::manager {
namespace {

using campaign::Tables;

constexpr std::array<std::pair<std::string_view, Table Tables::*>, 9> sources{{
    {"campaigns", &Tables::campaigns},
    {"targets", &Tables::targets},
    {"banners", &Tables::banners},
    {"banner_videos", &Tables::banner_videos},
    {"rtb_standards", &Tables::rtb_standards},
    {"campaigns_rtb_standards", &Tables::campaigns_rtb_standards},
    {"banners_rtb_standards", &Tables::banners_rtb_standards},
    {"banner_videos_rtb_standards", &Tables::banner_videos_rtb_standards},
    {"exchange_attributes", &Tables::exchange_attributes},
}};

// They decide nothing, and some change with every win.
const std::set<std::string> bookkeeping_columns{"bids",       "clicks",      "cost",   "created_at",
                                                "daily_cost", "hourly_cost", "pixels", "total_cost",
                                                "updated_at", "wins"};

auto pattern(std::string_view name) { return fmt::runtime(queries::sql("campaigns", name)); }

std::vector<std::string> columns_of(mysql::Connection& connection, std::string_view table) {
  std::vector<std::string> names =
      connection.query(fmt::format(pattern("columns"), fmt::arg("table", table))).columns();
  std::erase_if(names,
                [](const auto& name) { return bookkeeping_columns.contains(lower_case(name)); });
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
  std::string fingerprint;
  std::optional<Tables> tables;
  // One snapshot, so that an edit of several tables is seen whole or not at all.
  connection.transaction([&] {
    std::vector<std::vector<std::string>> columns;
    for (const auto& [table, member] : sources) {
      columns.push_back(columns_of(connection, table));
      const Table sums =
          connection.query(select("fingerprint", "fingerprint_column", table, columns.back()));
      fingerprint += fmt::format("{} {} {};", absl::StrJoin(columns.back(), ","), *sums.at(0, 0),
                                 sums.at(0, 1).value_or(""));
    }
    if (fingerprint == fingerprint_) return;
    tables.emplace();
    for (std::size_t index = 0; index < sources.size(); ++index) {
      const auto& [table, member] = sources.at(index);
      *tables.*member = connection.query(select("rows", "column", table, columns[index]));
    }
  });
  if (!tables) return std::nullopt;

  campaigns_ = share_unchanged(campaign::compile(*tables, site_));
  fingerprint_ = std::move(fingerprint);
  tables.reset();
  malloc_trim(0);  // The rows were most of the daemon's memory, and edits are rare.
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
