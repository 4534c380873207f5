#include "uploads/name.hpp"

#include <absl/time/civil_time.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace crosstalk::uploads {
namespace {

using namespace std::string_view_literals;

constexpr std::array kinds{"impressions"sv, "clicks"sv};
constexpr std::array temporary_endings{".tmp"sv,      ".part"sv,       ".partial"sv,
                                       ".filepart"sv, ".crdownload"sv, "._copying_"sv};
constexpr std::string_view ending = ".parquet";

bool has_only(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

std::optional<WallTime> time_in(std::string_view digits) {
  constexpr std::size_t to_minutes = 12;
  constexpr std::size_t to_milliseconds = 17;
  if (digits.size() < to_minutes || digits.size() == to_minutes + 1 ||
      digits.size() > to_milliseconds || !has_only(digits, "0123456789")) {
    return std::nullopt;
  }
  std::string whole{digits};
  whole.resize(to_milliseconds, '0');
  const auto at = [&](std::size_t from, std::size_t size) {
    return parse_number<int>(whole.substr(from, size)).value_or(0);
  };
  const std::array fields{at(4, 2), at(6, 2), at(8, 2), at(10, 2), at(12, 2)};
  const absl::CivilSecond time{at(0, 4), fields[0], fields[1], fields[2], fields[3], fields[4]};
  // A field out of range has been carried into the next.
  const std::array kept{time.month(), time.day(), time.hour(), time.minute(), time.second()};
  const std::chrono::seconds since_epoch{time - absl::CivilSecond{1970}};
  if (kept != fields || since_epoch <= 0s) return std::nullopt;
  return WallTime{since_epoch + Duration{at(14, 3)}};
}

}  // namespace

std::optional<Name> Name::parse(std::string_view file_name) {
  const std::string identity = lower_case(file_name);
  if (!identity.ends_with(ending)) return std::nullopt;
  const auto parts =
      split(std::string_view{identity}.substr(0, identity.size() - ending.size()), '_');
  const auto* kind = std::ranges::find(kinds, parts[0]);
  const auto time = parts.size() < 4 ? std::nullopt : time_in(parts[3]);
  // A copy such as "..._0 (1).parquet" must not pass for another file.
  const auto is_numbers = [](std::string_view part) { return has_only(part, "0123456789-"); };
  if (kind == kinds.end() || !time || !std::all_of(parts.begin() + 4, parts.end(), is_numbers)) {
    return std::nullopt;
  }
  return Name{*time, identity, *kind};
}

bool is_temporary(std::string_view file_name) {
  const std::string name = lower_case(file_name);
  return name.starts_with('.') || name.starts_with('_') ||
         std::ranges::any_of(temporary_endings, [&](auto end) { return name.ends_with(end); });
}

}  // namespace crosstalk::uploads
