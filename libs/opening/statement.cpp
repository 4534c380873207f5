#include "opening/statement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "csv/sheet.hpp"

namespace crosstalk::opening {
namespace {

enum Place { campaign, creative, adtype, total, daily, hourly };

const std::vector<csv::Column> columns{
    {{"campaignid", "adid", "campaign", "id"}, true},
    {{"creativeid", "cridid", "creative"}},
    {{"adtype"}},
    {{"total", "totalspend", "totalvalue", "totalprice", "totalcost", "spend", "cost"}, true},
    {{"daily", "dailyspend", "dailyvalue", "dailyprice", "dailycost", "today"}},
    {{"hourly", "hourlyspend", "hourlyvalue", "hourlyprice", "hourlycost", "thishour"}}};

[[noreturn]] void refuse(const csv::Row& row, std::string_view complaint) {
  throw csv::Unreadable{fmt::format("Line {}: {}.", row.line, complaint)};
}

// A name, or an id that a spreadsheet has dressed up, would be booked to no campaign at all.
std::string id_in(const csv::Row& row, Place place) {
  std::string_view text = row.cells[place];
  if (text.empty() && place == creative) return "";
  if (text.ends_with(".0")) text.remove_suffix(2);
  const auto id = parse_number<std::uint64_t>(text);
  if (!id) {
    refuse(row, fmt::format("\"{}\" is not the id of a {}, which is a whole number",
                            text.substr(0, 64), place == creative ? "creative" : "campaign"));
  }
  return std::to_string(*id);
}

bool is_footer(const csv::Row& row) {
  const std::string first = lower_case(row.cells[campaign]);
  return first == "total" || first == "totals" || first == "grand total" || first == "sum";
}

budget::Spend spend_in(const csv::Row& row, const csv::Amounts& amounts) {
  if (row.cells[total].empty()) refuse(row, "the total is missing");
  budget::Spend spend{amounts.at(row, total), amounts.at(row, daily), amounts.at(row, hourly)};
  if (row.cells[daily].empty()) spend.daily = spend.hourly;
  if (spend.hourly < Money{} || spend.daily < spend.hourly || spend.total < spend.daily) {
    refuse(row,
           "spend must be 0 or more, the day's within the total and the hour's within the day's");
  }
  return spend;
}

}  // namespace

Statement read_statement(std::string_view csv) {
  const std::vector<csv::Row> rows = csv::read(csv, columns);
  const csv::Amounts amounts{rows, {total, daily, hourly}};
  Statement statement;
  for (const csv::Row& row : rows) {
    if (is_footer(row)) continue;
    elastic::Creative key{id_in(row, creative)};
    if (!key.id.empty()) key.type = wins::ad_type_named(row.cells[adtype]);
    if (!statement[id_in(row, campaign)].creatives.emplace(key, spend_in(row, amounts)).second) {
      refuse(row, "an earlier line is for the same campaign and creative. Add them up");
    }
  }
  if (statement.empty()) {
    throw csv::Unreadable{"The file has no rows. If there is no history, set elk.history to none."};
  }
  for (auto& [id, each] : statement) {
    const auto own_row = each.creatives.extract(elastic::Creative{});
    for (const auto& [key, spend] : each.creatives) each.whole += spend;
    if (!own_row) continue;
    const budget::Spend& stated = own_row.mapped();
    each.whole = {std::max(each.whole.total, stated.total),
                  std::max(each.whole.daily, stated.daily),
                  std::max(each.whole.hourly, stated.hourly)};
  }
  return statement;
}

}  // namespace crosstalk::opening
