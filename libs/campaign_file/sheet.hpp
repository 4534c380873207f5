#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "campaign_file/column.hpp"
#include "core/table.hpp"

// The campaign manager's ten tables in memory, and where each stands in the file.
namespace crosstalk::campaign_file {

inline constexpr int format_version = 1;

// By column name, in canonical spelling. A column that is absent is NULL.
using Record = std::map<std::string, std::string, std::less<>>;

Cell cell_of(const Record& record, std::string_view column);
// 0 for NULL.
std::int64_t id_in(const Record& record, std::string_view column = "id");

struct Sheet {
  std::vector<Column> columns;  // Bookkeeping ones too, although no record holds them.
  std::vector<Record> rows;     // By id, if they have one.

  // Ignores letter case. Null if there is none.
  const Column* column(std::string_view name) const;
  void add_rows(const Table& table);
  Table table() const;
};

using Sheets = std::map<std::string, Sheet, std::less<>>;

// The empty tables that a script of CREATE TABLE statements makes, written one column a line.
Sheets sheets_of_schema(std::string_view script);

// A list in the file, whose items are a table's rows.
struct Section {
  std::string_view key;
  std::string_view noun;
  std::string_view table;
  std::string_view owner_column;  // How the next two tables name such a row.
  std::string_view rule_links;
  bool is_creative = false;  // It stands within its campaign, and has exchange attributes.
};

inline constexpr std::string_view attributes_table = "exchange_attributes";

// In the order of the file, which has no row before one that it refers to.
inline constexpr std::array<Section, 6> sections{{
    {"targets", "target", "targets"},
    {"rules", "rule", "rtb_standards"},
    {"campaigns", "campaign", "campaigns", "campaign_id", "campaigns_rtb_standards"},
    {"banners", "banner", "banners", "banner_id", "banners_rtb_standards", true},
    {"videos", "video", "banner_videos", "banner_video_id", "banner_videos_rtb_standards", true},
    {"report_commands", "report command", "report_commands"},
}};
inline constexpr const Section& campaigns_section = sections[2];

// A row with what other tables attach to it.
struct Item {
  Record record;
  std::vector<std::int64_t> rules;
  std::vector<Record> attributes;  // Without their id and owner. The later one wins.
};

using Items = std::map<std::int64_t, Item>;

Items items_of(const Sheets& sheets, const Section& section);

// Whether it only ties an exchange attribute to its creative.
bool is_attribute_key(std::string_view column);
// Whether a NULL there lifts a limit on spend.
bool is_spend_limit(const Section& section, std::string_view column);

}  // namespace crosstalk::campaign_file
