#include "campaign_reader.hpp"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <malloc.h>

#include "campaign/tables.hpp"
#include "core/cells.hpp"
#include "log/log.hpp"
#include "loop/loop.hpp"
#include "mysql/campaign_schema.hpp"
#include "mysql/migrate.hpp"
#include "queries/queries.hpp"

namespace crosstalk::manager {
namespace {

using campaign::Tables;

// Summing every row takes the server a second for 100,000 campaigns. So it rests in proportion,
// and meanwhile sums only the tables that it says were written.
constexpr int rest_per_work = 50;
constexpr Duration rest_max = 1min;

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

std::map<std::string, std::string> read_write_times(mysql::Connection& connection) {
  const std::string tables = absl::StrJoin(
      table_names, "', '", [](std::string* text, const auto& table) { *text += table.first; });
  connection.execute(queries::sql("campaigns", "fresh_write_times"));
  const Table rows =
      connection.query(fmt::format(pattern("write_times"), fmt::arg("tables", tables)));
  std::map<std::string, std::string> times;
  for (std::size_t row = 0; row < rows.row_count(); ++row) {
    times[text_at(rows, row, 0)] = text_at(rows, row, 1);
  }
  return times;
}

}  // namespace

std::optional<fleet::Campaigns> CampaignReader::read_changes(mysql::Connection& connection,
                                                             Depth depth) {
  if (!std::exchange(last_read_worked_, false)) {
    mysql::migrate(connection, "pacing", {queries::sql("pacing", "version_1")});
    // Tables that vanish from under known campaigns are being restored, and are left alone.
    if (campaigns_.empty() && mysql::awaits_campaign_tables(connection)) {
      log::info("The database is empty: creating the campaign tables");
      mysql::create_campaign_tables(connection);
    }
  }
  Survey survey;
  std::optional<Tables> tables;
  auto write_times = read_write_times(connection);
  // One snapshot, so that an edit of several tables is seen whole or not at all.
  connection.transaction([&] {
    survey = take_survey(connection, std::move(write_times), depth);
    const auto sums = [](const auto& entry) { return entry.second.sums; };
    if (depth != Depth::everything && std::ranges::equal(survey, survey_, {}, sums, sums)) return;
    tables.emplace();
    for (const auto& [table, member] : table_names) {
      *tables.*member = connection.query(select("rows", "column", table, survey[table].columns));
    }
  });
  last_read_worked_ = true;
  // A full read is most of the daemon's memory, and is rare. By the next call all of it is free.
  if (std::exchange(has_just_read_, tables.has_value()) && !tables) malloc_trim(0);
  if (tables) campaigns_ = compile(*tables);
  survey_ = std::move(survey);
  return tables ? std::optional{campaigns_} : std::nullopt;
}

CampaignReader::Survey CampaignReader::take_survey(mysql::Connection& connection,
                                                   WriteTimes write_times, Depth depth) {
  const SteadyTime began = read_clocks().steady;
  const bool sums_all = depth != Depth::glance || began >= sum_all_at_;
  Survey survey;
  for (const auto& [table, member] : table_names) {
    Seen& seen = survey[table] = {columns_of(connection, table), write_times[std::string{table}]};
    const Seen& before = survey_[table];
    if (!sums_all && !seen.write_time.empty() && seen.write_time == before.write_time &&
        seen.columns == before.columns) {
      seen.sums = before.sums;
      continue;
    }
    const Table rows =
        connection.query(select("fingerprint", "fingerprint_column", table, seen.columns));
    std::int64_t sum = 0;
    for (std::size_t row = 0; row < rows.row_count(); ++row) sum += number_at(rows, row, 0);
    seen.sums = fmt::format("{} {} {}", absl::StrJoin(seen.columns, ","), rows.row_count(), sum);
  }
  if (sums_all) {
    sum_all_at_ = began + std::min(rest_per_work * (read_clocks().steady - began), rest_max);
  }
  return survey;
}

fleet::Campaigns CampaignReader::compile(const Tables& tables) const {
  absl::flat_hash_map<std::string_view, const fleet::Campaigns::value_type*> known;
  for (const auto& campaign : campaigns_) known.emplace(campaign->id, &campaign);
  fleet::Campaigns campaigns;
  campaign::compile(tables, site_, [&](const campaign::Campaign& campaign) {
    const auto before = known.find(campaign.id);
    campaigns.push_back(before != known.end() && **before->second == campaign
                            ? *before->second
                            : std::make_shared<const campaign::Campaign>(campaign));
  });
  return campaigns;
}

}  // namespace crosstalk::manager
