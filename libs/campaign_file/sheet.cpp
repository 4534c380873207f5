#include "campaign_file/sheet.hpp"

#include <algorithm>
#include <stdexcept>

#include "campaign/tables.hpp"
#include "core/text.hpp"

namespace crosstalk::campaign_file {
namespace {

std::string stored_value(const Column& column, std::string_view text) {
  try {
    return column.canonical(text);
  } catch (const std::invalid_argument&) {
    return std::string{text};  // Such as the date 2030-00-00, which MySQL can hold.
  }
}

}  // namespace

Cell cell_of(const Record& record, std::string_view column) {
  const auto found = record.find(column);
  return found == record.end() ? Cell{} : found->second;
}

std::int64_t id_in(const Record& record, std::string_view column) {
  return parse_number(cell_of(record, column).value_or("")).value_or(0);
}

const Column* Sheet::column(std::string_view name) const {
  const auto found = std::ranges::find_if(
      columns, [name](const Column& column) { return equal_ignoring_case(column.name, name); });
  return found == columns.end() ? nullptr : &*found;
}

void Sheet::add_rows(const Table& table) {
  std::vector<const Column*> types;
  for (const std::string& name : table.columns()) types.push_back(column(name));
  for (std::size_t row = 0; row < table.row_count(); ++row) {
    Record& record = rows.emplace_back();
    for (std::size_t index = 0; index < types.size(); ++index) {
      if (const Table::Cell cell = table.at(row, index)) {
        record.emplace(types[index]->name, stored_value(*types[index], *cell));
      }
    }
  }
  if (column("id") == nullptr) return;
  std::ranges::sort(rows, {}, [](const Record& record) { return id_in(record); });
}

Table Sheet::table() const {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Column& column : columns) names.push_back(column.name);
  Table table{names};
  for (const Record& record : rows) {
    for (const std::string& name : names) table.append(cell_of(record, name));
  }
  return table;
}

Sheets sheets_of_schema(std::string_view script) {
  Sheets sheets;
  Sheet* sheet = nullptr;
  for (std::string_view line : split(script, '\n')) {
    if (line.ends_with(',')) line.remove_suffix(1);
    const std::vector<std::string_view> words = split(trim(line), ' ');
    if (line.starts_with("CREATE TABLE")) {
      sheet = &sheets[std::string{words.at(words.size() - 2)}];
    } else if (line.starts_with("  ") && sheet != nullptr) {
      const bool nullable = line.find("NOT NULL") == std::string_view::npos;
      sheet->columns.push_back(Column::of(words.at(0), words.at(1), nullable));
    }
  }
  return sheets;
}

Items items_of(const Sheets& sheets, const Section& section) {
  const auto rows = [&sheets](std::string_view table) -> const std::vector<Record>& {
    return sheets.at(std::string{table}).rows;
  };
  Items items;
  for (const Record& record : rows(section.table)) items[id_in(record)].record = record;
  const auto owner_of = [&](const Record& record) -> Item* {
    const auto found = items.find(id_in(record, section.owner_column));
    return found == items.end() ? nullptr : &found->second;
  };
  if (section.rule_links.empty()) return items;
  for (const Record& link : rows(section.rule_links)) {
    if (Item* owner = owner_of(link); owner != nullptr && link.contains("rtb_standard_id")) {
      owner->rules.push_back(id_in(link, "rtb_standard_id"));
    }
  }
  if (!section.is_creative) return items;
  for (Record attribute : rows(attributes_table)) {
    if (Item* owner = owner_of(attribute)) {
      std::erase_if(attribute, [](const auto& cell) { return is_attribute_key(cell.first); });
      owner->attributes.push_back(std::move(attribute));
    }
  }
  return items;
}

bool is_attribute_key(std::string_view column) {
  return column == "id" || column == "banner_id" || column == "banner_video_id";
}

bool is_spend_limit(const Section& section, std::string_view column) {
  if (!section.is_creative)
    return column == "budget_limit_daily" || column == "budget_limit_hourly";
  return column == "total_basket_value" || column == "daily_budget" || column == "hourly_budget";
}

}  // namespace crosstalk::campaign_file
