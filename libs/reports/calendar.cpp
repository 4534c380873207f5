#include "reports/calendar.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace crosstalk::reports {

std::optional<Day> make_day(std::int64_t year, std::int64_t month, std::int64_t day) {
  if (year < 1970 || year > 2999 || month < 1 || month > 12 || day < 1 || day > 31) return {};
  const Day made{year, month, day};
  return made.day() == day ? std::optional{made} : std::nullopt;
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
  if (rules_.At(moment).offset % (1h / 1s) == 0) return moment;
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
