#include "campaign/day_part.hpp"

#include <simdjson.h>

#include <array>

namespace crosstalk::campaign {
namespace {

constexpr Column column = optional_column("day_parting_utc");
constexpr std::size_t hours_per_day = 24;
constexpr std::array<std::string_view, 7> days{"sunday",   "monday", "tuesday", "wednesday",
                                               "thursday", "friday", "saturday"};

std::optional<bool> flag_of(simdjson::dom::element value) {
  if (bool flag = false; value.get(flag) == simdjson::SUCCESS) return flag;
  std::string_view text;
  std::int64_t number = -1;
  if (value.get(number) != simdjson::SUCCESS && value.get(text) != simdjson::SUCCESS) return {};
  if (number == 1 || text == "1") return true;
  if (number == 0 || text == "0") return false;
  return std::nullopt;
}

bool read_day(simdjson::dom::object week, std::size_t day, HoursOfTheWeek& hours) {
  simdjson::dom::array flags;
  if (week.at_key_case_insensitive(days.at(day)).get(flags) != simdjson::SUCCESS ||
      flags.size() != hours_per_day) {
    return false;
  }
  std::size_t hour = day * hours_per_day;
  for (const simdjson::dom::element value : flags) {
    const auto flag = flag_of(value);
    if (!flag) return false;
    hours[hour++] = *flag;
  }
  return true;
}

}  // namespace

std::optional<HoursOfTheWeek> read_day_part(const Row& campaign) {
  const std::string_view text = campaign.text(column);
  if (text.empty() || text == "null") return std::nullopt;

  HoursOfTheWeek hours;
  simdjson::dom::parser parser;
  simdjson::dom::object week;
  if (parser.parse(text.data(), text.size()).get(week) != simdjson::SUCCESS) {
    campaign.reject(column, "is not a JSON object with the keys sunday to saturday");
    return hours;
  }
  for (std::size_t day = 0; day < days.size(); ++day) {
    if (!read_day(week, day, hours)) {
      campaign.fail(column, std::string{days.at(day)} + " needs 24 flags, each 0 or 1");
    }
  }
  return hours;
}

}  // namespace crosstalk::campaign
