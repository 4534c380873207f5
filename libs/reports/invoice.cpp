#include "reports/invoice.hpp"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "csv/sheet.hpp"

namespace crosstalk::reports {
namespace {

enum : std::size_t { day_column, campaign_column, amount_column };

const std::vector<csv::Column> columns{
    {{"date", "day", "reportdate", "deliverydate", "datetime", "timestamp"}, true},
    {{"campaignid", "adid", "cid", "campaign", "campaignname"}, true},
    {{"amount", "spend", "cost", "mediacost", "mediaspend", "totalspend", "totalcost", "amountusd",
      "spendusd", "costusd", "charge", "revenue", "total"},
     true}};

std::int64_t month_named(std::string_view word) {
  constexpr std::array<std::string_view, 12> names{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
  const auto* found = std::ranges::find_if(
      names, [word](std::string_view name) { return word.size() >= 3 && name.starts_with(word); });
  return found == names.end() ? 0 : found - names.begin() + 1;
}

// A date's numbers in the order written, without a time of day or the name of a weekday.
struct DateParts {
  std::vector<std::int64_t> numbers;
  std::int64_t named_month = 0;

  explicit DateParts(std::string_view cell) {
    const std::string text = lower_case(cell);
    for (auto start = text.begin(); numbers.size() < (named_month == 0 ? 3U : 2U);) {
      start = std::find_if(start, text.end(), absl::ascii_isalnum);
      if (start == text.end()) break;
      const bool is_number = absl::ascii_isdigit(*start);
      const auto end = std::find_if_not(start, text.end(),
                                        is_number ? absl::ascii_isdigit : absl::ascii_isalpha);
      const std::string_view word{std::exchange(start, end), end};
      if (is_number) numbers.push_back(parse_number(word).value_or(0));
      named_month = std::max(named_month, month_named(word));
      if (numbers.size() == 1 && numbers[0] > 9999) break;
    }
  }

  std::optional<Day> day(DateOrder order) const {
    const auto year = [](std::int64_t written) { return written < 100 ? written + 2000 : written; };
    if (named_month != 0) {
      if (numbers.size() != 2) return std::nullopt;
      return numbers[0] > 31 ? make_day(numbers[0], named_month, numbers[1])
                             : make_day(year(numbers[1]), named_month, numbers[0]);
    }
    if (numbers.size() == 1) {
      const std::int64_t number = numbers[0];
      // A spreadsheet's count of days, from the year 2000 to 2099.
      if (number >= 36'526 && number <= 73'050) return Day{1899, 12, 30} + number;
      return make_day(number / 10'000, number / 100 % 100, number % 100);
    }
    if (numbers.size() != 3) return std::nullopt;
    if (numbers[0] > 31) return make_day(numbers[0], numbers[1], numbers[2]);
    return order == DateOrder::day_first ? make_day(year(numbers[2]), numbers[1], numbers[0])
                                         : make_day(year(numbers[2]), numbers[0], numbers[1]);
  }
};

std::optional<DateOrder> order_shown_by(const std::vector<csv::Row>& rows) {
  for (const csv::Row& row : rows) {
    const DateParts parts{row.cells[day_column]};
    const bool day_first = parts.day(DateOrder::day_first).has_value();
    if (day_first == parts.day(DateOrder::month_first).has_value()) continue;
    return day_first ? DateOrder::day_first : DateOrder::month_first;
  }
  return std::nullopt;
}

Day day_in(const csv::Row& row, std::optional<DateOrder> order) {
  const std::string& cell = row.cells[day_column];
  const DateParts parts{cell};
  const std::optional<Day> day = parts.day(order.value_or(DateOrder::day_first));
  if (!day) {
    throw csv::Unreadable{
        fmt::format("Line {}: \"{:.64}\" is not a date such as 2026-03-31.", row.line, cell)};
  }
  if (!order && day != parts.day(DateOrder::month_first)) {
    throw csv::Unreadable{fmt::format(
        "Line {}: \"{}\" could start with the day or the month. Give --dates dmy or --dates mdy.",
        row.line, cell)};
  }
  return *day;
}

bool is_total_or_remark(const csv::Row& row) {
  const auto says_total = [&row](std::size_t column) {
    std::string text = lower_case(row.cells[column]);
    std::erase_if(text, [](char each) { return !absl::ascii_isalpha(each); });
    return text == "total" || text == "totals" || text == "subtotal" || text == "grandtotal" ||
           text == "sum";
  };
  const std::string& day = row.cells[day_column];
  const bool has_campaign = !row.cells[campaign_column].empty();
  if (says_total(day_column) || says_total(campaign_column)) return true;
  return !has_campaign && (day.empty() || row.cells[amount_column].empty());
}

// Spreadsheets turn the id 7 into 7.0, and people guard it as '7.
std::string campaign_in(const csv::Row& row) {
  std::string_view text = row.cells[campaign_column];
  if (text.empty()) throw csv::Unreadable{fmt::format("Line {} names no campaign.", row.line)};
  if (text.starts_with('\'')) text.remove_prefix(1);
  const std::size_t mark = text.find_first_of(".,");
  const std::optional<std::int64_t> id = parse_number(text.substr(0, mark));
  const std::string_view decimals = mark == text.npos ? "" : text.substr(mark + 1);
  const bool is_whole = decimals.empty() || decimals == "0" || decimals == "00";
  return id && is_whole ? std::to_string(*id) : std::string{text};
}

}  // namespace

std::vector<InvoiceLine> read_invoice(std::string_view bytes, std::optional<DateOrder> order) {
  std::vector<csv::Row> rows = csv::read(bytes, columns);
  std::erase_if(rows, is_total_or_remark);
  if (rows.empty()) throw csv::Unreadable{"The invoice has no lines under its header."};
  if (!order) order = order_shown_by(rows);
  const csv::Amounts amounts{rows, {amount_column}};
  std::vector<InvoiceLine> lines;
  lines.reserve(rows.size());
  for (const csv::Row& row : rows) {
    if (row.cells[amount_column].empty()) {
      throw csv::Unreadable{fmt::format("Line {} has no amount. Write 0 if it is none.", row.line)};
    }
    lines.push_back({day_in(row, order), campaign_in(row), amounts.at(row, amount_column)});
  }
  return lines;
}

}  // namespace crosstalk::reports
