// `campaigns export` and `campaigns apply`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "audit/audit.hpp"
#include "campaign/typed_text.hpp"
#include "campaign_file/export.hpp"
#include "campaign_tables.hpp"
#include "commands.hpp"
#include "context.hpp"
#include "core/text.hpp"
#include "core/utc.hpp"
#include "daemon/bid_max.hpp"
#include "daemon/file.hpp"
#include "loop/loop.hpp"
#include "terminal.hpp"

namespace crosstalk::ctl {
namespace {

using namespace campaign_file;
using Lock = CampaignTables::Lock;

Exit export_file(Context& context) {
  CampaignTables tables{context.database()};
  Sheets sheets;
  context.database().transaction([&] { sheets = tables.read(Lock::none); });
  const Node file = describe(sheets);
  fmt::print("{}", context.has("--json") ? write_json(file) + '\n' : write_yaml(file));
  return Exit::ok;
}

// What a change touches, as it is in `item`.
Json touched(const Change& change, const Item& item) {
  Json values = Json::object();
  for (const std::string& column : change.changed_columns()) {
    const Cell cell = cell_of(item.record, column);
    values[column] = cell ? Json(*cell) : Json{};
  }
  if (change.changes_rules()) values["rules"] = item.rules;
  if (change.changes_attributes()) values["exchange_attributes"] = item.attributes;
  return values;
}

Json old_values(const Change& change) {
  return change.is_new ? Json{} : touched(change, change.before);
}

std::string would_not_run(std::int64_t campaign, const std::string& cause) {
  return fmt::format("campaign {} would not run: {}.", campaign, cause);
}

struct Outcome {
  std::vector<Change> changes;
  std::vector<std::string> warnings;
  std::vector<std::string> newly_parked;  // By the file itself.

  static Outcome of(const Node& file, const Sheets& sheets, const std::string& now,
                    std::optional<Money> bid_max) {
    Outcome outcome{.changes = plan(file, sheets, now)};
    Obstacles before = obstacles_in(sheets, bid_max);
    for (const auto& [id, obstacles] :
         obstacles_in(with_changes(sheets, outcome.changes), bid_max)) {
      for (const std::string& obstacle : obstacles) {
        const bool known = std::ranges::count(before[id], obstacle) > 0;
        (known ? outcome.warnings : outcome.newly_parked).push_back(would_not_run(id, obstacle));
      }
    }
    return outcome;
  }
};

Outcome checked(Context& context, const Node& file, const Sheets& sheets, const std::string& now) {
  const auto bid_max = read_bid_max(context.config());
  context.check_config();
  Outcome outcome = Outcome::of(file, sheets, now, bid_max);
  const std::string region = context.config().text("region", "$REGION");
  for (const Change& change : outcome.changes) {
    if (const Cell remark = remark_on(change, region, now)) {
      outcome.warnings.push_back(would_not_run(change.id, *remark));
    }
  }
  if (outcome.newly_parked.empty() || context.has("--force")) return outcome;
  throw Mistakes{fmt::format("{}\nMend that, set the status to offline, or use --force.",
                             fmt::join(outcome.newly_parked, "\n"))};
}

Outcome apply(Context& context, const Node& file) {
  const WallTime time = read_clocks().wall;
  const std::string now = utc::text(time, utc::sql_seconds);
  mysql::Connection& database = context.database();
  CampaignTables tables{database};
  Outcome outcome;
  database.transaction([&] { outcome = checked(context, file, tables.read(Lock::none), now); });
  if (context.has("--dry-run") || outcome.changes.empty()) return outcome;

  const std::string region = context.region();
  tables.create_missing();
  audit::migrate(database);
  database.transaction([&] {
    outcome = checked(context, file, tables.read(Lock::for_update), now);
    std::vector<audit::Entry> entries;
    for (const Change& change : outcome.changes) {
      tables.write(change, now);
      entries.push_back({time, caller(), "campaigns apply", change.subject(),
                         api::dump(old_values(change)), api::dump(touched(change, change.after))});
    }
    audit::write(database, region, entries);
  });
  return outcome;
}

std::string shown(const Json& value) {
  return value.is_null() ? "null" : printable(campaign::excerpt(text_of(value)));
}

std::string text_of_change(const Change& change) {
  const std::string name = printable(cell_of(change.after.record, "name").value_or(""));
  std::string text = fmt::format("{} {}{}{}\n", change.is_new ? "add" : "change", change.subject(),
                                 name.empty() ? "" : ": ", name);
  if (change.is_new) return text;
  const Json before = old_values(change);
  const Json after = touched(change, change.after);
  for (const auto& [column, value] : after.items()) {
    text += fmt::format("    {}: {} -> {}\n", printable(column), shown(before.at(column)),
                        shown(value));
  }
  return text;
}

void report(const Context& context, Outcome outcome) {
  const bool dry_run = context.has("--dry-run");
  Json changes = Json::array();
  std::string text;
  for (const Change& change : outcome.changes) {
    changes.push_back({{"subject", change.subject()},
                       {"old", old_values(change)},
                       {"new", touched(change, change.after)}});
    text += text_of_change(change);
  }
  std::ranges::move(outcome.newly_parked, std::back_inserter(outcome.warnings));
  for (const std::string& warning : outcome.warnings)
    text += "warning: " + printable(warning) + '\n';
  text += changes.empty() ? "Nothing to change.\n"
                          : fmt::format("{} {} {}.\n", dry_run ? "Would write" : "Wrote",
                                        changes.size(), changes.size() == 1 ? "row" : "rows");
  context.print({{"dry_run", dry_run}, {"changes", changes}, {"warnings", outcome.warnings}}, text);
}

Exit apply_file(Context& context) {
  const std::string path = context.text("FILE");
  try {
    report(context, apply(context, read_yaml(read_input(path))));
  } catch (const Mistakes& mistakes) {
    std::string text;
    for (const std::string_view line : split(mistakes.what(), '\n')) {
      text += fmt::format("{}: {}\n", path, line);
    }
    throw Stop{Exit::failed, text + "Nothing was changed."};
  }
  return Exit::ok;
}

}  // namespace

Commands file_commands() {
  return {
      {"campaigns export", "Print every campaign in MySQL as a YAML file", {}, export_file},
      {"campaigns apply",
       "Make MySQL say what a campaign file says",
       {{"FILE", "YAML or JSON, or - for standard input", Option::file, true},
        {"--dry-run", "Show what would change, and write nothing", Option::flag},
        {"--force", "Write it even if a runnable campaign would then not run", Option::flag}},
       apply_file},
  };
}

}  // namespace crosstalk::ctl
