#include "entries/entry.hpp"

#define XXH_INLINE_ALL
#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <array>

#include "api/parse.hpp"
#include "core/text.hpp"
#include "core/utc.hpp"

namespace crosstalk::entries {
namespace {

using api::Json;

constexpr std::size_t reference_size_max = 600;
constexpr std::size_t note_size_max = 4'000;
constexpr std::size_t caller_size_max = 200;
constexpr WallTime earliest_hour = from_epoch_ms(946'684'800'000);  // The year 2000.
constexpr Duration clock_skew_max = 5min;

void expect_members(const Json& object, std::initializer_list<std::string_view> names) {
  if (!object.is_object()) throw Invalid{"A JSON object was expected"};
  for (const auto& [name, value] : object.items()) {
    if (std::ranges::find(names, name) == names.end()) {
      throw Invalid{fmt::format("The member {} is unknown. There are {}", name.substr(0, 64),
                                fmt::join(names, ", "))};
    }
    if (value.is_structured() && name != "lines") {
      throw Invalid{fmt::format("The member {} must be a single value", name)};
    }
  }
}

std::string text(const Json& object, const std::string& name,
                 std::size_t size_max = wins::id_size_max) {
  std::string value{trim(api::text_of(object, name))};
  if (value.size() <= size_max) return value;
  throw Invalid{fmt::format("The member {} is over {} bytes long", name, size_max)};
}

std::string required(const Json& object, const std::string& name,
                     std::size_t size_max = wins::id_size_max) {
  std::string value = text(object, name, size_max);
  if (value.empty()) throw Invalid{fmt::format("The member {} is missing", name)};
  return value;
}

std::int64_t count(const Json& line, const std::string& name) {
  const std::string value = text(line, name);
  const std::optional<std::int64_t> number = value.empty() ? 0 : parse_number(value);
  if (!number) throw Invalid{fmt::format("The member {} must be a whole number", name)};
  return *number;
}

Kind kind_of(const Json& entry) {
  const std::string name = required(entry, "kind");
  for (const Kind kind : {Kind::adjustment, Kind::dead_letter, Kind::opening_balance}) {
    if (equal_ignoring_case(name, name_of(kind))) return kind;
  }
  throw Invalid{"The kind must be adjustment, dead_letter or opening_balance"};
}

wins::AdType type_of(const Json& line) {
  const std::string name = text(line, "adtype");
  const wins::AdType type = wins::ad_type_named(name);
  if (name.empty() || equal_ignoring_case(name, wins::name_of(type))) return type;
  throw Invalid{"The adtype must be banner, video, native or unknown"};
}

WallTime hour_of(const Json& line, WallTime now) {
  const std::optional<WallTime> time = utc::parse(required(line, "hour"));
  if (!time) throw Invalid{"The hour must be a time such as 2026-03-01T14:00:00Z"};
  // Spend in a later period counts for every period until then.
  if (time > now + clock_skew_max) throw Invalid{"The hour is in the future"};
  if (time < earliest_hour) throw Invalid{"The hour is before the year 2000"};
  return std::chrono::floor<std::chrono::hours>(*time);
}

wins::Line line_of(const Json& line, WallTime now) {
  expect_members(line, {"campaign", "creative", "adtype", "exchange", "hour", "amount", "wins",
                        "pixels", "clicks"});
  const std::optional<Money> amount = Money::parse(required(line, "amount"));
  if (!amount) throw Invalid{"The amount must be a number such as -12.5, below 9 billion"};
  return {{required(line, "campaign"), text(line, "creative"), type_of(line),
           text(line, "exchange"), hour_of(line, now)},
          {.spend = *amount,
           .wins = count(line, "wins"),
           .pixels = count(line, "pixels"),
           .clicks = count(line, "clicks")}};
}

Json json_of(const wins::Line& line) {
  const auto& [key, tally] = line;
  return {{"campaign", key.campaign},
          {"creative", key.creative},
          {"adtype", wins::name_of(key.type)},
          {"exchange", key.exchange},
          {"hour", utc::text(key.hour, utc::iso_seconds)},
          {"amount", api::amount(tally.spend)},
          {"wins", tally.wins},
          {"pixels", tally.pixels},
          {"clicks", tally.clicks}};
}

}  // namespace

std::string_view name_of(Kind kind) {
  constexpr std::array<std::string_view, 3> names{"adjustment", "dead_letter", "opening_balance"};
  return names.at(static_cast<std::size_t>(kind));
}

Entry parse(std::string_view json, WallTime now) {
  const std::optional<Json> body = api::parse(json);
  if (!body) throw Invalid{"The body is not valid JSON"};
  expect_members(*body, {"reference", "kind", "note", "caller", "lines"});
  Entry entry{required(*body, "reference", reference_size_max), kind_of(*body),
              text(*body, "note", note_size_max), text(*body, "caller", caller_size_max)};
  const auto lines = body->find("lines");
  if (lines == body->end() || !lines->is_array()) throw Invalid{"The member lines must be a list"};
  for (const Json& line : *lines) {
    try {
      entry.lines.push_back(line_of(line, now));
    } catch (const Invalid& fault) {
      throw Invalid{fmt::format("Line {}: {}", entry.lines.size() + 1, fault.what())};
    }
  }
  return entry;
}

std::string to_json(const Entry& entry) {
  Json lines = Json::array();
  for (const wins::Line& line : entry.lines) lines.push_back(json_of(line));
  return api::dump({{"reference", entry.reference},
                    {"kind", name_of(entry.kind)},
                    {"note", entry.note},
                    {"caller", entry.caller},
                    {"lines", std::move(lines)}});
}

std::int64_t digest_of(const Entry& entry) {
  std::uint64_t sum = 0;
  for (const auto& [key, tally] : entry.lines) {
    const std::string bytes =
        fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}{5} {6} {7} {8} {9}", '\0', key.campaign, key.creative,
                    wins::name_of(key.type), key.exchange, epoch_ms(key.hour), tally.spend.nanos(),
                    tally.wins, tally.pixels, tally.clicks);
    sum += XXH64(bytes.data(), bytes.size(), 0);
  }
  return static_cast<std::int64_t>(sum);
}

std::int64_t magnitude_of(const Entry& entry) {
  constexpr std::int64_t too_much = magnitude_max + 1;
  std::int64_t sum = 0;
  for (const auto& [key, tally] : entry.lines) {
    for (const std::int64_t part : {tally.spend.nanos(), tally.wins, tally.pixels, tally.clicks}) {
      sum = std::min(sum + std::abs(std::clamp(part, -too_much, too_much)), too_much);
    }
  }
  return sum;
}

}  // namespace crosstalk::entries
