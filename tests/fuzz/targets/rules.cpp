#include <absl/strings/str_replace.h>

#include <fstream>
#include <sstream>

#include "../plain_json.hpp"
#include "../target.hpp"
#include "campaign/day_part.hpp"
#include "campaign/java_regex.hpp"
#include "campaign/tables.hpp"
#include "campaign_file/export.hpp"
#include "campaign_file/plan.hpp"
#include "core/text.hpp"
#include "csv/sheet.hpp"
#include "fleet/weights.hpp"

namespace crosstalk::fuzz {
namespace {

using campaign_file::Sheets;

const Sheets& empty_sheets() {
  static const Sheets sheets = [] {
    std::ostringstream schema;
    schema << std::ifstream{"queries/campaign-manager-schema.sql"}.rdbuf();
    require(!schema.str().empty(), "it runs in the checkout's root");
    return campaign_file::sheets_of_schema(schema.str());
  }();
  return sheets;
}

// One campaign that runs, with a row in each table.
const Sheets& sound_sheets() {
  static const Sheets sheets =
      with_changes(empty_sheets(), plan(campaign_file::read_yaml(R"(
targets: [{id: 1, country: USA}]
rules:
- {id: 1, rtbspecification: regs.coppa, operator: NOT_EQUALS, operand: 1}
- {id: 2, rtbspecification: site.domain, operator: EQUALS, operand: example.com}
campaigns:
- {id: 1, name: Sale, status: runnable, regions: US, target_id: 1, rules: [1], total_budget: 10,
   ad_domain: example.com, expire_time: 2035-12-31,
   banners: [{id: 1, width: 320, height: 50, bid_ecpm: 1, contenttype: text/html,
              iurl: 'https://example.com/a.png', htmltemplate: '<p>',
              exchange_attributes: [{exchange: adx, name: click_thru_url, value: 'https://example.com'}]}],
   videos: [{id: 1, bid_ecpm: 2, mime_type: video/mp4, vast_video_width: 640, vast_video_height: 480,
             vast_video_duration: 30, vast_video_linerarity: 1, vast_video_type: 2,
             vast_video_outgoing_file: '<VAST/>'}]})"),
                                        empty_sheets(), "2026-01-01 00:00:00"));
  return sheets;
}

// Each line changes a cell of the sound campaign: "TABLE.COLUMN=TEXT", or without "=" for NULL.
campaign::Tables tables_with(std::string_view edits) {
  static const campaign::Tables sound = [] {
    campaign::Tables tables;
    for (const auto& [name, table] : campaign::table_names) {
      tables.*table = sound_sheets().find(name)->second.table();
    }
    return tables;
  }();
  campaign::Tables tables = sound;
  for (int count = 0; !edits.empty() && count < 20; ++count) {
    std::string_view text = take(edits);
    const bool is_null = !has(text, "=");
    std::string_view column = take(text, '=');
    const std::string_view name = take(column, '.');
    const auto* found =
        std::ranges::find(campaign::table_names, name, [](auto each) { return each.first; });
    if (found == campaign::table_names.end()) continue;
    Table& table = tables.*found->second;
    const auto place = table.column(column);
    if (!place) continue;
    Table changed{table.columns()};
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      for (std::size_t at = 0; at < table.columns().size(); ++at) {
        changed.append(row > 0 || at != place ? table.at(row, at) : is_null ? Table::Cell{} : text);
      }
    }
    table = std::move(changed);
  }
  return tables;
}

void check_rows(std::string_view edits) {
  const Money bid_max = Money::from_nanos(100'000'000);
  const auto campaigns = campaign::compile(tables_with(edits), {"US", "owner", bid_max});
  if (edits.empty()) {
    require(campaigns.size() == 1 && campaigns[0].problems.empty(), "the unchanged rows are sound");
  }
  for (const campaign::Campaign& campaign : campaigns) {
    if (!campaign.problems.empty()) continue;
    for (const campaign::Creative& creative : campaign.creatives) {
      require(Money{} <= creative.price && creative.price <= creative.highest_price &&
                  creative.highest_price <= bid_max,
              "no price is negative or over the cap");
    }
    const std::string json = to_json(campaign, configured_prices(campaign));
    require(PlainJson::parse(json).has_value(), "a campaign without problems is JSON");
  }
}

void check_day_part(std::string_view text) {
  Table table{{"id", "day_parting_utc"}};
  table.append("1");
  table.append(text);
  const campaign::Source source{"campaigns", table};
  campaign::Problems problems;
  const auto hours = read_day_part(campaign::Row{source, 0, problems});
  if (!problems.empty()) return;
  require(hours || trim(text).empty() || trim(text) == "null", "only no text means all hours");
  const auto week = hours ? PlainJson::parse(trim(text)) : std::nullopt;
  if (!week || week->items.size() != 7 || std::ranges::count(text, ':') != 7) return;
  std::size_t count = 0;
  for (const PlainJson& day : week->items) {
    count += std::ranges::count_if(
        day.items, [](const auto& hour) { return hour.text == "1" || hour.text == "true"; });
  }
  require(hours->count() == count, "a campaign runs in just the hours that are set");
}

void check_regex(std::string_view pattern) {
  const auto is_sound = [](const std::string& text) {
    return !campaign::fault_in_java_regex(text);
  };
  const std::string text{pattern};
  if (!is_sound(text) || has(text, "\\Q") || !is_ascii(text)) return;
  require(is_sound("a|" + text + "|b"), "a sound pattern is a sound alternative");
  require(!is_sound(text + ")") && !is_sound("(" + text), "its brackets are balanced");
}

void check_campaign_file(std::string_view text) {
  using namespace campaign_file;
  const auto changes_by = [](std::string_view file, const Sheets& sheets) {
    return plan(read_yaml(file), sheets, "2026-01-01 00:00:00");
  };
  const auto changes = attempt<Mistakes>([&] { return changes_by(text, empty_sheets()); });
  if (!changes || changes->empty()) return;
  const Sheets sheets = with_changes(empty_sheets(), *changes);
  require(changes_by(text, sheets).empty(), "a file changes nothing the second time");
  const Node exported = describe(sheets);
  require(changes_by(write_yaml(exported), sheets).empty(), "an export as YAML changes nothing");
  require(changes_by(write_json(exported), sheets).empty(), "an export as JSON changes nothing");
}

void check_csv(std::string_view bytes) {
  const std::vector<csv::Column> columns{{{"id", "campaign"}, true}, {{"name"}}};
  auto rows = attempt<csv::Unreadable>([&] { return csv::read(bytes, columns); });
  if (!rows) return;
  // Reading all back would take most of the time that the first reading is allowed.
  rows->resize(std::min<std::size_t>(rows->size(), 1000));
  std::string quoted = "line,id,name\r\n";
  for (const csv::Row& row : *rows) {
    quoted += '1';
    for (const std::string& cell : row.cells) {
      quoted += ",\"" + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"';
    }
    quoted += "\r\n";
  }
  require(
      std::ranges::equal(csv::read(quoted, columns), *rows, {}, &csv::Row::cells, &csv::Row::cells),
      "cells read back from RFC 4180");
}

void check_weights(std::string_view text) {
  const auto weights = fleet::parse_weights(text);
  if (!weights) return;
  for (const auto& [creative, weight] : *weights) {
    require(weight >= 0 && creative.find_first_of(",;=") == creative.npos, "a weight can be sent");
  }
}

}  // namespace

Target rules_target() {
  return {{'r', check_rows},          {'d', check_day_part}, {'x', check_regex},
          {'y', check_campaign_file}, {'c', check_csv},      {'w', check_weights}};
}

}  // namespace crosstalk::fuzz
