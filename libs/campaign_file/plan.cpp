#include "campaign_file/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "campaign/tables.hpp"
#include "campaign/typed_text.hpp"
#include "campaign_file/read.hpp"

namespace crosstalk::campaign_file {
namespace {

class Planner {
 public:
  Planner(const Node& file, const Sheets& sheets, const std::string& now)
      : sheets_{sheets}, now_{now}, listing_{read_listing(file, sheets)} {}

  std::vector<Change> plan() {
    for (const Section& section : sections) {
      const Items stored = items_of(sheets_, section);
      for (const auto& [id, listed] : listing_.at(section.key)) {
        const auto found = stored.find(id);
        const bool is_new = found == stored.end();
        consider({&section, id, is_new, is_new ? Item{} : found->second, listed.item}, listed);
      }
      if (section.is_creative) take_off_unlisted(section, stored);
    }
    throw_mistakes(std::move(mistakes_));
    return std::move(changes_);
  }

 private:
  bool in_listed_campaign(const Item& creative) const {
    return listing_.at(campaigns_section.key).contains(id_in(creative.record, "campaign_id"));
  }

  void consider(Change change, const Listed& listed) {
    const auto fail = [&](std::string_view cause) {
      mistakes_.push_back(fmt::format("line {}: {} {}.", listed.line, change.subject(), cause));
    };
    Record& after = change.after.record;
    for (const Column& column : sheets_.at(std::string{change.section->table}).columns) {
      if (after.contains(column.name) || campaign::is_bookkeeping(column.name)) continue;
      const Cell before = cell_of(change.before.record, column.name);
      if (!column.nullable && (before || column.type == Column::time)) {
        after[column.name] = before.value_or(now_);
      } else if (before && is_spend_limit(*change.section, column.name) &&
                 !listed.nulls.contains(column.name)) {
        fail(
            fmt::format("has the {0} {1}, which the file leaves out. Write it, or lift it with "
                        "`{0}: null`",
                        column.name, *before));
      }
    }
    // Likely an id that was meant to be new.
    const Cell owner = cell_of(change.before.record, "campaign_id");
    if (change.section->is_creative && owner && owner != cell_of(after, "campaign_id") &&
        !in_listed_campaign(change.before)) {
      fail(
          fmt::format("belongs to campaign {}. Give it another id or, to move it, list that "
                      "campaign too",
                      *owner));
    }
    if (change.before.record != after || change.changes_rules() || change.changes_attributes()) {
      changes_.push_back(std::move(change));
    }
  }

  void take_off_unlisted(const Section& section, const Items& stored) {
    for (const auto& [id, item] : stored) {
      if (listing_.at(section.key).contains(id) || !in_listed_campaign(item)) continue;
      changes_.push_back({&section, id, false, item, item});
      changes_.back().after.record.erase("campaign_id");
    }
  }

  const Sheets& sheets_;
  const std::string& now_;
  Listing listing_;
  std::vector<Change> changes_;
  std::vector<std::string> mistakes_;
};

std::vector<Record> owned_by(const Change& change, std::vector<Record> rows) {
  for (Record& row : rows) row.emplace(change.section->owner_column, std::to_string(change.id));
  return rows;
}

// Takes the rows of a table off the given owners.
void disown(Sheet& sheet, std::string_view column, const std::set<std::int64_t>& owners) {
  for (Record& row : sheet.rows) {
    if (owners.contains(id_in(row, column))) row.erase(std::string{column});
  }
}

void change_section(Sheets& sheets, const Section& section, const std::vector<Change>& changes) {
  std::map<std::int64_t, Record> rows;
  Sheet& sheet = sheets.at(std::string{section.table});
  for (Record& row : sheet.rows) rows.emplace(id_in(row), std::move(row));
  std::set<std::int64_t> owners;
  std::vector<Record> links;
  std::vector<Record> attributes;
  for (const Change& change : changes) {
    if (change.section != &section) continue;
    rows[change.id] = change.after.record;
    owners.insert(change.id);
    std::ranges::move(link_rows(change), std::back_inserter(links));
    std::ranges::move(attribute_rows(change), std::back_inserter(attributes));
  }
  sheet.rows.clear();
  for (auto& [id, row] : rows) sheet.rows.push_back(std::move(row));

  const auto replace = [&](std::string_view table, std::vector<Record>& added) {
    Sheet& child = sheets.at(std::string{table});
    disown(child, section.owner_column, owners);
    for (Record& row : added) {
      row["id"] = std::to_string(child.rows.empty() ? 1 : id_in(child.rows.back()) + 1);
      child.rows.push_back(std::move(row));
    }
  };
  if (!section.rule_links.empty()) replace(section.rule_links, links);
  if (section.is_creative) replace(attributes_table, attributes);
}

}  // namespace

std::string Change::subject() const { return fmt::format("{} {}", section->noun, id); }

std::vector<std::string> Change::changed_columns() const {
  std::set<std::string> names;
  for (const Record* record : {&before.record, &after.record}) {
    for (const auto& [name, value] : *record) {
      if (cell_of(before.record, name) != cell_of(after.record, name)) names.insert(name);
    }
  }
  return {names.begin(), names.end()};
}

bool Change::changes_rules() const {
  return !std::ranges::is_permutation(before.rules, after.rules);
}

std::vector<Change> plan(const Node& file, const Sheets& sheets, const std::string& now) {
  return Planner{file, sheets, now}.plan();
}

std::vector<Record> link_rows(const Change& change) {
  std::vector<Record> rows;
  rows.reserve(change.after.rules.size());
  for (const std::int64_t rule : change.after.rules) {
    rows.push_back({{"rtb_standard_id", std::to_string(rule)}});
  }
  return owned_by(change, std::move(rows));
}

std::vector<Record> attribute_rows(const Change& change) {
  return owned_by(change, change.after.attributes);
}

Sheets with_changes(Sheets sheets, const std::vector<Change>& changes) {
  for (const Section& section : sections) change_section(sheets, section, changes);
  return sheets;
}

Cell remark_on(const Change& change, std::string_view region, const std::string& now) {
  const auto text = [&](const char* column) {
    return std::string{trim(cell_of(change.after.record, column).value_or(""))};
  };
  const std::string status = lower_case(text("status"));
  if (change.section != &campaigns_section || status == "offline") return std::nullopt;
  if (status != "runnable") return "Its status is neither runnable nor offline";
  if (const std::string end = text("expire_time"); !end.empty() && end < now) {
    return "It expired at " + end + " UTC";
  }
  if (region.empty() || campaign::serves(text("regions"), region)) return std::nullopt;
  return fmt::format("Its regions do not include this one, {}", region);
}

Obstacles obstacles_in(Sheets sheets, std::optional<Money> bid_max) {
  // The campaigns of all regions are compiled at once, as if they had this one.
  const campaign::Site site{.region = "ALL", .bid_max = bid_max};
  Obstacles obstacles;
  std::set<std::int64_t> meant_to_run;
  for (Record& row : sheets.at("campaigns").rows) {
    const std::string status{trim(cell_of(row, "status").value_or(""))};
    if (!equal_ignoring_case(status, "runnable")) continue;
    const auto add = [&](const std::string& text) { obstacles[id_in(row)].push_back(text); };
    meant_to_run.insert(id_in(row));
    if (status != "runnable") add("Its status must be `runnable`, in lower case");
    if (campaign::items_of(row["regions"], campaign::word_separators).empty())
      add("It has no regions");
    for (const char* column : {"total_budget", "expire_time", "target_id"}) {
      if (!row.contains(column)) add(fmt::format("It has no {}", column));
    }
    row["regions"] = site.region;
  }
  campaign::Tables tables;
  for (const auto& [name, member] : campaign::table_names) {
    tables.*member = sheets.at(std::string{name}).table();
  }
  for (const campaign::Campaign& campaign : campaign::compile(tables, site)) {
    const std::int64_t id = parse_number(campaign.id).value();
    if (!meant_to_run.contains(id)) continue;
    for (const std::string& problem : campaign.problems) obstacles[id].push_back(problem);
    if (campaign.creatives.empty() && campaign.problems.empty()) {
      obstacles[id].emplace_back("It has no banners or videos");
    }
    if (campaign.schedule.start > campaign.schedule.end &&
        campaign.schedule.end != from_epoch_ms(0)) {
      obstacles[id].emplace_back("Its dates, or its target's, end before they begin");
    }
  }
  return obstacles;
}

}  // namespace crosstalk::campaign_file
