#include <fmt/format.h>

#include "commands.hpp"
#include "context.hpp"
#include "core/utc.hpp"
#include "opening/statement.hpp"
#include "terminal.hpp"

namespace crosstalk::ctl {
namespace {

constexpr std::size_t part_size = 500'000;  // Half of what the controller takes at once.

Json prices_of(const budget::Spend& spend) {
  return {{"total_price", api::amount(spend.total)},
          {"daily_price", api::amount(spend.daily)},
          {"hourly_price", api::amount(spend.hourly)}};
}

std::vector<Json> parts_of(const opening::Statement& statement) {
  std::vector<Json> parts;
  std::size_t size = part_size;
  for (const auto& [id, campaign] : statement) {
    Json entry = prices_of(campaign.whole);
    entry["id"] = id;
    for (const auto& [creative, spend] : campaign.creatives) {
      entry["creatives"].push_back(prices_of(spend));
      entry["creatives"].back().update({{"id", creative.id}, {"adtype", name_of(creative.type)}});
    }
    if (size >= part_size) {
      parts.push_back({{"more", true}});
      size = 0;
    }
    size += api::dump(entry).size();
    parts.back()["campaigns"].push_back(std::move(entry));
  }
  parts.back().erase("more");
  return parts;
}

Json order_in(const Context& context) {
  Json order{{"caller", caller()}, {"dry_run", context.has("--dry-run")}};
  if (!context.has("--as-of")) return order;
  const std::optional<WallTime> time = utc::parse(context.text("--as-of"));
  if (!context.has("FILE") || !time) {
    throw Stop{Exit::usage,
               "--as-of goes with a file, and takes a time such as 2026-03-01T14:00:00Z."};
  }
  order["as_of_ms"] = epoch_ms(*time);
  return order;
}

Exit import_spend(Context& context) {
  const Json order = order_in(context);
  context.set_default_timeout(10min);
  std::vector<Json> parts(1, Json::object());
  if (context.has("FILE"))
    parts = parts_of(opening::read_statement(read_input(context.text("FILE"))));

  Json added = Json::array();
  TextTable table{{"CAMPAIGN", "TOTAL", "TODAY", "THIS HOUR"}};
  for (Json& part : parts) {
    part.update(order);
    for (const Json& each :
         context.tell_controller("/import-spend", api::dump(part)).value("added", Json::array())) {
      added.push_back(each);
      table.add({text_of(each, "campaign"), text_of(each, "total"), text_of(each, "daily"),
                 text_of(each, "hourly")});
    }
  }
  const bool dry_run = context.has("--dry-run");
  const char* outcome =
      dry_run ? "This would be added to the ledger.\n" : "This was added to the ledger.\n";
  context.print({{"dry_run", dry_run}, {"added", added}},
                added.empty() ? "The ledger has all of it already.\n" : table.text() + outcome);
  return Exit::ok;
}

Exit differences(Context& context) {
  const Json reply = context.call({{"type", "GetDifferences#"}});
  const Json& found = reply.at("differences");
  const Json& unchecked = reply.at("unchecked");
  TextTable table{{"CAMPAIGN", "COMPARED WITH", "IN", "OURS", "THEIRS"}};
  for (const Json& each : found) {
    table.add({text_of(each, "campaign"), text_of(each, "source"), text_of(each, "subject"),
               text_of(each, "ours"), text_of(each, "theirs")});
  }
  std::string text = found.empty() ? "No differences.\n" : table.text();
  for (const Json& gap : unchecked)
    text += fmt::format("Not checked: {}\n", printable(text_of(gap)));
  context.print({{"differences", found}, {"unchecked", unchecked}}, text);
  return found.empty() && unchecked.empty() ? Exit::ok : Exit::attention;
}

}  // namespace

Commands moving_commands() {
  return {
      {"import-spend",
       "Carry earlier spend over from Elasticsearch or a CSV file",
       {{"FILE", "With the columns campaign and total. Without it, Elasticsearch", Option::file},
        {"--as-of", "When the file's figures were true, if not now"},
        {"--dry-run", "Only show what would be added", Option::flag}},
       import_spend},
      {"differences", "Show where campaigns and spend differ from RTB4FREE's", {}, differences}};
}

}  // namespace crosstalk::ctl
