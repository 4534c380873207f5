#include <absl/strings/numbers.h>
#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "csv/sheet.hpp"
#include "simulation/scenario.hpp"

namespace crosstalk::simulation {
namespace {

constexpr Duration span_max = 24h * 366;

Duration time_in(const csv::Row& row) {
  const std::string& text = row.cells[0];
  if (double number = 0; absl::SimpleAtod(text, &number) && number >= 0 && number < 1e14) {
    // No recording is from before 1973, or after the year 5000.
    return Duration{static_cast<std::int64_t>(number < 1e11 ? number * 1000 : number)};
  }
  for (const char* format : {absl::RFC3339_full, "%Y-%m-%d%ET%H:%M:%E*S", "%Y-%m-%d %H:%M:%E*S"}) {
    if (absl::Time time; absl::ParseTime(format, text, &time, nullptr)) {
      return Duration{absl::ToUnixMillis(time)};
    }
  }
  throw csv::Unreadable{fmt::format(
      "line {}: \"{}\" is not a time. Use milliseconds since 1970, or 2026-03-01 14:05:59.",
      row.line, text)};
}

void scale_to_a_mean_of_one(std::vector<double>& values) {
  const double mean =
      std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  for (double& value : values) value /= mean;
}

}  // namespace

Recording Recording::read(std::string_view bytes) {
  const std::vector<csv::Row> rows =
      csv::read(bytes, {{{"timestampms", "timestamp", "time"}, true},
                        {{"paidprice", "price", "paid", "cpm"}, true}});
  const csv::Amounts amounts{rows, {1}};
  Recording recording;
  std::vector<Duration> times;
  for (const csv::Row& row : rows) {
    const Money price = amounts.at(row, 1);
    if (price < Money{})
      throw csv::Unreadable{fmt::format("line {}: the price is negative.", row.line)};
    recording.prices.push_back(static_cast<double>(price.nanos()));
    times.push_back(time_in(row));
  }
  if (std::ranges::none_of(recording.prices, [](double price) { return price > 0; })) {
    throw csv::Unreadable{"no row has a price above zero."};
  }
  const auto [first, last] = std::ranges::minmax(times);
  if (last - first > span_max) throw csv::Unreadable{"its times span more than a year."};
  recording.rates.resize((last - first) / 1min + 1);
  for (const Duration time : times) ++recording.rates[(time - first) / 1min];
  std::ranges::sort(recording.prices);  // So that the order of the rows changes nothing.
  scale_to_a_mean_of_one(recording.prices);
  scale_to_a_mean_of_one(recording.rates);
  return recording;
}

}  // namespace crosstalk::simulation
