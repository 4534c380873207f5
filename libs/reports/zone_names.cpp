// Apart from the calendar's arithmetic, because it reads the system's zone database.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/text.hpp"
#include "reports/calendar.hpp"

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

}  // namespace crosstalk::reports
