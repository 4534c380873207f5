// `report` and `reconcile`.
#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "commands.hpp"
#include "context.hpp"
#include "core/text.hpp"
#include "csv/sheet.hpp"
#include "reports/invoice.hpp"
#include "reports/report.hpp"
#include "terminal.hpp"

namespace crosstalk::ctl {
namespace {

const std::vector<std::string> label_columns{"day",  "hour",     "advertiser", "campaign",
                                             "name", "creative", "adtype",     "exchange"};
const std::vector<std::string> figure_columns{"spend", "wins",       "pixels", "clicks",
                                              "cpm",   "click_rate", "bids",   "win_rate"};

// "&name=value" for each of these options that was given.
std::string parameters(const Context& context, std::initializer_list<std::string> names) {
  std::string text;
  for (const std::string& name : names) {
    for (const std::string& value : context.list("--" + name)) {
      text += fmt::format("&{}={}", name, http_client::escape(value));
    }
  }
  return text;
}

std::string fetch(Context& context, const std::string& query) {
  return context.get("/report?" + query);
}

Json parsed(const std::string& body) {
  std::optional<Json> report = api::parse(body);
  if (!report || !report->contains("rows")) throw Stop{Exit::failed, "The reply is no report."};
  return *std::move(report);
}

Exit status_of(bool is_current) {
  if (is_current) return Exit::ok;
  fmt::print(stderr,
             "crosstalkctl: budget-controller is not storing, so recent spend may be missing.\n");
  return Exit::attention;
}

std::string table_of(const Json& report) {
  const Json& rows = report.at("rows");
  std::vector<std::string> columns;
  std::ranges::copy_if(label_columns, std::back_inserter(columns),
                       [&](const auto& name) { return !rows.empty() && rows[0].contains(name); });
  const bool is_grouped = !columns.empty();
  columns.insert(columns.end(), figure_columns.begin(), figure_columns.end());

  TextTable::Row headings = columns;
  for (std::string& heading : headings) {
    std::ranges::replace(heading, '_', ' ');
    absl::AsciiStrToUpper(&heading);
  }
  TextTable table{headings};
  const auto add = [&](const Json& row) {
    TextTable::Row cells;
    for (const std::string& column : columns) cells.push_back(text_of(row, column));
    table.add(cells);
  };
  Json total = report.at("total");
  if (is_grouped) {
    std::ranges::for_each(rows, add);
    total[columns.front()] = "Total";
  }
  add(total);
  return table.text();
}

Exit report(Context& context) {
  if (context.has("--csv") && context.has("--json")) {
    throw Stop{Exit::usage, "Choose one of --csv and --json."};
  }
  const std::string query = parameters(
      context, {"by", "from", "to", "zone", "advertiser", "campaign", "creative", "exchange"});
  const std::string body = fetch(context, query + (context.has("--csv") ? "&format=csv" : ""));
  if (context.has("--csv") || context.has("--json")) {
    fmt::print("{}", body);
  } else {
    fmt::print("{}", table_of(parsed(body)));
  }
  return status_of(context.header_of_last_reply("Crosstalk-Current") != "false");
}

struct Comparison {
  std::string name;
  Money invoice;
  Money ledger;
};

struct ByDayAndId {
  using Key = std::pair<std::string, std::string>;
  bool operator()(const Key& a, const Key& b) const {
    return a.first != b.first ? a.first < b.first
                              : std::is_lt(reports::compare_ids(a.second, b.second));
  }
};
using Comparisons = std::map<ByDayAndId::Key, Comparison, ByDayAndId>;

Comparisons compare(const std::vector<reports::InvoiceLine>& invoice, const Json& ledger) {
  Comparisons found;
  std::map<std::string, std::set<std::string>> ids_by_name;
  for (const Json& row : ledger.at("rows")) {
    const std::string id = text_of(row, "campaign");
    found[{text_of(row, "day"), id}] = {
        text_of(row, "name"), {}, Money::parse(text_of(row, "spend")).value()};
    ids_by_name[lower_case(trim(text_of(row, "name")))].insert(id);
  }
  for (const auto& [day, campaign, amount] : invoice) {
    const auto named =
        parse_number(campaign) ? ids_by_name.end() : ids_by_name.find(lower_case(campaign));
    if (named != ids_by_name.end() && named->second.size() > 1) {
      throw Stop{Exit::failed,
                 fmt::format("Campaigns {} are all called {}. Give the invoice a column of ids.",
                             fmt::join(named->second, ", "), campaign)};
    }
    const std::string& id = named == ids_by_name.end() ? campaign : *named->second.begin();
    found[{absl::FormatCivilTime(day), id}].invoice += amount;
  }
  return found;
}

std::vector<reports::InvoiceLine> invoice_in(const Context& context) try {
  using enum reports::DateOrder;
  const auto order = context.text("--dates") == "dmy" ? day_first : month_first;
  return reports::read_invoice(read_input(context.text("FILE")),
                               context.has("--dates") ? std::optional{order} : std::nullopt);
} catch (const csv::Unreadable& fault) {
  throw Stop{Exit::failed, fmt::format("{}: {}", context.text("FILE"), fault.what())};
}

Exit reconcile(Context& context) {
  const auto tolerance =
      Money::parse(context.has("--tolerance") ? trim(context.text("--tolerance")) : "0.01");
  if (tolerance < Money{}) throw Stop{Exit::usage, "--tolerance takes an amount such as 0.01."};
  const std::vector<reports::InvoiceLine> invoice = invoice_in(context);
  const auto [first, last] = std::ranges::minmax_element(invoice, {}, &reports::InvoiceLine::day);
  const Json ledger = parsed(fetch(
      context,
      fmt::format("by=day,campaign&from={}&to={}{}", absl::FormatCivilTime(first->day),
                  absl::FormatCivilTime(last->day), parameters(context, {"exchange", "zone"}))));

  Json rows = Json::array();
  TextTable table{{"DAY", "CAMPAIGN", "NAME", "INVOICE", "LEDGER", "DIFFERENCE", "AGREES"}};
  const auto add = [&](const std::string& day, const std::string& id, const Comparison& each,
                       bool agrees) {
    const Money difference = each.invoice - each.ledger;
    table.add({day, id, each.name, each.invoice.text(), each.ledger.text(), difference.text(),
               agrees ? "yes" : "no"});
    return Json{{"invoice", api::amount(each.invoice)},
                {"ledger", api::amount(each.ledger)},
                {"difference", api::amount(difference)},
                {"agrees", agrees}};
  };
  Comparison total;
  bool all_agree = true;
  for (const auto& [key, each] : compare(invoice, ledger)) {
    const bool agrees =
        std::max(each.invoice - each.ledger, each.ledger - each.invoice) <= *tolerance;
    rows.emplace_back(add(key.first, key.second, each, agrees))
        .update({{"day", key.first}, {"campaign", key.second}, {"name", each.name}});
    total.invoice += each.invoice;
    total.ledger += each.ledger;
    all_agree &= agrees;
  }
  const Json json{{"rows", std::move(rows)}, {"total", add("Total", "", total, all_agree)}};
  context.print(json, table.text());
  const Exit status = status_of(ledger.at("current") == true);
  return all_agree ? status : Exit::attention;
}

}  // namespace

Commands report_commands() {
  const Option zone{"--zone", "Where days begin, such as Europe/Berlin or -05:00. Default: UTC"};
  return {
      {"report",
       "Show spend, bids, wins, pixels and clicks",
       {{"--by", "Any of advertiser, campaign, creative, exchange, and day or hour", Option::list},
        {"--from", "The first day: 2026-03-01, 2026-03, today or yesterday"},
        {"--to", "The last day, or the month that ends with it"},
        zone,
        {"--advertiser", "Only these ad domains", Option::list},
        {"--campaign", "Only these campaigns", Option::list},
        {"--creative", "Only these creatives", Option::list},
        {"--exchange", "Only these exchanges", Option::list},
        {"--csv", "Print CSV, for a spreadsheet", Option::flag}},
       report},
      {"reconcile",
       "Set an exchange's invoice beside the ledger, by day and campaign",
       {{"FILE", "CSV with a date, a campaign and an amount", Option::file, true},
        {"--exchange", "The exchange, as reports name it", Option::value, true},
        zone,
        {"--dates", "The order in a date such as 01/02/2026", Option::value, false, {"dmy", "mdy"}},
        {"--tolerance", "The greatest difference that agrees. Default: 0.01"}},
       reconcile},
  };
}

}  // namespace crosstalk::ctl
