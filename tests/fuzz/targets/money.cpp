#include <absl/time/time.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include <span>

#include "../target.hpp"
#include "campaign/row.hpp"
#include "campaign_file/column.hpp"
#include "core/money.hpp"
#include "core/text.hpp"
#include "csv/sheet.hpp"
#include "log_lines/rotation.hpp"
#include "reports/calendar.hpp"
#include "reports/invoice.hpp"

namespace crosstalk::fuzz {
namespace {

// Moves the point within the text, as one would on paper.
std::optional<Money> plain_amount(std::string_view text, int decimals) {
  static const RE2 shape{R"(([-+]?)(\d*)(?:\.(\d*))?(?:[eE]\+?(-?\d+))?)"};
  std::string sign, digits, fraction, exponent;
  if (!RE2::FullMatch({text.data(), text.size()}, shape, &sign, &digits, &fraction, &exponent) ||
      has(text, "+-")) {
    return std::nullopt;
  }
  const int shift = exponent.empty() ? 0 : parse_number<int>(exponent).value_or(401);
  if ((digits + fraction).empty() || shift < -400 || shift > 400) return std::nullopt;
  const std::string zeros(420, '0');
  const std::size_t point = zeros.size() + digits.size() + shift + decimals;
  digits = zeros + digits + fraction + zeros;
  const auto nanos = parse_number(digits.substr(0, point));
  const int carry = digits[point] >= '5' ? 1 : 0;
  if (!nanos || *nanos > INT64_MAX - carry) return std::nullopt;
  return Money::from_nanos((sign == "-" ? -1 : 1) * (*nanos + carry));
}

void check_amount(std::string_view input) {
  const auto amount = Money::parse(input);
  const auto price = Money::parse_cpm(input);
  require(amount == plain_amount(input, 9), "an amount is what its digits say");
  require(price == plain_amount(input, 6), "a price is what its digits say");
  require(!amount || Money::parse(amount->text()) == amount, "an amount's text reads back");
  require(!price || Money::parse_cpm(price->cpm_text()) == price, "a price's text reads back");
}

std::optional<Money> first_amount(std::string_view cells) {
  std::vector<csv::Row> rows;
  for (const std::string_view cell : split(cells, '\n')) rows.push_back({1, {std::string{cell}}});
  return attempt<csv::Unreadable>([&] { return csv::Amounts{rows, {0}}.at(rows.front(), 0); });
}

// The cells of a spreadsheet's column, one a line.
void check_typed_amounts(std::string_view input) {
  std::string mirrored{input};
  for (char& c : mirrored) c = c == '.' ? ',' : c == ',' ? '.' : c;
  const auto amount = first_amount(input);
  require(amount == first_amount(mirrored), "either decimal mark gives the same amount");
  require(!amount || first_amount(amount->text() + "\n0.5") == amount, "a plain amount reads back");
}

void check_column_value(std::string_view input) {
  for (const char* type : {"decimal(15,6)", "int", "tinyint(1)", "double", "float", "datetime"}) {
    const auto column = campaign_file::Column::of("value", type, true);
    const auto canonical = [&column](std::string_view text) {
      return attempt<std::invalid_argument>([&] { return column.canonical(text); });
    };
    const auto value = canonical(input);
    require(!value || canonical(*value) == value, "a value has one spelling");
  }
}

void check_stored_time(std::string_view input) {
  Table table{{"id", "time"}};
  table.append("1");
  table.append(input);
  const campaign::Source source{"campaigns", table};
  campaign::Problems problems;
  const auto time = campaign::Row{source, 0, problems}.time("time");
  if (!time) {
    require(!problems.empty() || trim(input).empty() || trim(input).starts_with("0000-00-00"),
            "a time that cannot be read is a problem");
    return;
  }
  const std::string written = absl::FormatTime(
      "%E4Y-%m-%d %H:%M:%E3S", absl::FromUnixMillis(epoch_ms(*time)), absl::UTCTimeZone());
  require(written.starts_with(trim(input).substr(0, written.size())), "a time is the one written");
}

void check_interval(std::string_view input) {
  const auto interval = log_lines::parse_interval(input);
  if (!interval) return;
  require((*interval == 0ms) == (lower_case(trim(input)) == "none"), "only none is zero");
  const log_lines::Rotation rotation{*interval};
  require(rotation.period_start(today) <= today && today < rotation.period_end(today),
          "a time lies in its period");
}

// A day or a month, and then a time zone.
void check_days(std::string_view input) {
  using namespace reports;
  const std::string_view name = take(input);
  const auto days = attempt<Refusal>([&] { return days_named(name, Day{2026, 9, 21}, "from"); });
  if (!days) return;
  require(days->first <= days->last && days->last - days->first < 31, "days are within a month");
  require(days_named(absl::FormatCivilTime(days->last), {}, "to").first == days->last,
          "a day reads back");
  attempt<Refusal>([&] {
    const Zone zone = Zone::named(input);
    const WallTime start = zone.start_of(days->first);
    require(zone.day_of(start - 1ms) < days->first && zone.day_of(start) >= days->first,
            "a day starts at its midnight");
    require(Zone::named(zone.name()).start_of(days->first) == start, "a zone's name reads back");
    return true;
  });
}

void check_invoice(std::string_view input) {
  const auto read = [](std::string_view bytes) {
    return attempt<csv::Unreadable>([&] { return reports::read_invoice(bytes); });
  };
  const auto lines = read(input);
  if (!lines) return;
  std::string plain = "date,campaign,amount\n2026-01-01,1,0.5\n";
  for (const auto& line : *lines) {
    plain += fmt::format("{},1,{}\n", absl::FormatCivilTime(line.day), line.amount.text());
  }
  const auto again = read(plain);
  require(again && std::ranges::equal(*lines, std::span{*again}.subspan(1),
                                      [](const auto& a, const auto& b) {
                                        return a.day == b.day && a.amount == b.amount;
                                      }),
          "an invoice's days and amounts read back");
}

}  // namespace

Target money_target() {
  return {{'a', check_amount},      {'s', check_typed_amounts}, {'c', check_column_value},
          {'t', check_stored_time}, {'i', check_interval},      {'d', check_days},
          {'v', check_invoice}};
}

}  // namespace crosstalk::fuzz
