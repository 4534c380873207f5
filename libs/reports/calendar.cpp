#include "reports/calendar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/text.hpp"

namespace crosstalk::reports {
namespace {

constexpr int hour_s = 3600;
constexpr int offset_hours_max = 14;

// In seconds. A URL's query turns + into a space, so the sign is optional.
std::optional<int> offset_in(std::string_view text) {
  if (text.starts_with("utc") || text.starts_with("gmt")) text = trim(text.substr(3));
  if (text.empty() || text == "z") return 0;
  const int sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  std::string digits{text};
  std::erase(digits, ':');
  const std::optional<unsigned> number = parse_number<unsigned>(digits);
  if (!number) return std::nullopt;
  const unsigned hours = digits.size() > 2 ? *number / 100 : *number;
  const unsigned minutes = digits.size() > 2 ? *number % 100 : 0;
  if (hours > offset_hours_max || minutes >= 60) return std::nullopt;
  return sign * static_cast<int>(hours * hour_s + minutes * 60);
}

// As the zone database spells it. Only its own entries match, so no name leads out of it.
std::optional<std::string> spelling_of(std::string name) {
  const std::filesystem::path database = "/usr/share/zoneinfo";
  std::ranges::replace(name, ' ', '_');
  std::filesystem::path found;
  for (const std::string_view part : split(name, '/')) {
    std::error_code ignored;
    std::filesystem::directory_iterator entries{database / found, ignored};
    const auto entry = std::find_if(begin(entries), end(entries), [part](const auto& each) {
      return equal_ignoring_case(each.path().filename().native(), part);
    });
    if (entry == end(entries)) return std::nullopt;
    found /= entry->path().filename();
  }
  return found.native();
}

}  // namespace

std::optional<Day> make_day(std::int64_t year, std::int64_t month, std::int64_t day) {
  if (year < 1970 || year > 2999 || month < 1 || month > 12 || day < 1 || day > 31) return {};
  const Day made{year, month, day};
  return made.day() == day ? std::optional{made} : std::nullopt;
}

Zone Zone::named(std::string_view text) {
  Zone zone;
  if (const std::optional<int> offset = offset_in(lower_case(trim(text)))) {
    zone.rules_ = absl::FixedTimeZone(*offset);
    if (*offset != 0) zone.name_ = absl::FormatTime("%Ez", absl::UnixEpoch(), zone.rules_);
    return zone;
  }
  const std::optional<std::string> name = spelling_of(std::string{trim(text)});
  if (!name || !absl::LoadTimeZone(*name, &zone.rules_)) {
    throw Refusal{fmt::format(
        "There is no time zone \"{:.64}\". Give a name such as Europe/Berlin, or an offset such as "
        "-05:00",
        text)};
  }
  zone.name_ = *name;
  return zone;
}

Day Zone::day_of(WallTime time) const { return absl::ToCivilDay(checked(time), rules_); }

WallTime Zone::start_of(Day day) const {
  const WallTime start = from_epoch_ms(absl::ToUnixMillis(absl::FromCivil(day, rules_)));
  checked(start);
  return start;
}

std::string Zone::text_of(WallTime time) const {
  return absl::FormatTime(absl::RFC3339_sec, checked(time), rules_);
}

absl::Time Zone::checked(WallTime time) const {
  const absl::Time moment = absl::FromUnixMillis(epoch_ms(time));
  if (rules_.At(moment).offset % hour_s == 0) return moment;
  throw Refusal{fmt::format(
      "The ledger keeps whole hours of UTC, which cannot be split, and the zone {} is at {} on {}. "
      "Choose a zone that is whole hours from UTC",
      name_, absl::FormatTime("%Ez", moment, rules_), absl::FormatTime("%F", moment, rules_))};
}

Days days_named(std::string_view text, Day today, std::string_view what) {
  std::string name = lower_case(trim(text));
  if (name == "today") return {today, today};
  if (name == "yesterday") return {today - 1, today - 1};
  std::ranges::replace(name, '/', '-');
  const std::vector<std::string_view> parts = split(name, '-');
  const auto number = [&parts](std::size_t index) {
    return index < parts.size() ? parse_number(parts[index]).value_or(0) : 1;
  };
  const std::optional<Day> day = make_day(number(0), number(1), number(2));
  if (day && parts.size() == 3) return {*day, *day};
  if (day && parts.size() == 2) return {*day, Day{absl::CivilMonth{*day} + 1} - 1};
  throw Refusal{fmt::format(
      "{} is \"{:.64}\", but must be a date such as 2026-03-31, a month such as 2026-03, today or "
      "yesterday",
      what, text)};
}

}  // namespace crosstalk::reports
