#include "reports/query.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/text.hpp"

namespace crosstalk::reports {
namespace {

// Each name's values. Several can come with commas between them, or by repeating the name.
class Parameters {
 public:
  explicit Parameters(std::string_view text) {
    for (const std::string_view pair : split(text, '&')) {
      if (pair.empty()) continue;
      const std::size_t sign = std::min(pair.find('='), pair.size());
      const std::string name = lower_case(trim(decode_url(pair.substr(0, sign))));
      const std::string list = decode_url(pair.substr(std::min(sign + 1, pair.size())));
      for (const std::string_view value : split(list, ',')) {
        if (!trim(value).empty()) values_[name].emplace(trim(value));
      }
      // An unset variable must not widen a report from one advertiser to all.
      if (!values_.contains(name)) throw Refusal{fmt::format("{:.64} is empty", name)};
    }
  }

  std::set<std::string> take_all(const std::string& name) {
    auto found = values_.extract(name);
    return found ? std::move(found.mapped()) : std::set<std::string>{};
  }

  std::set<std::string> take_in_lower_case(const std::string& name) {
    std::set<std::string> values;
    for (const std::string& value : take_all(name)) values.insert(lower_case(value));
    return values;
  }

  std::optional<std::string> take_one(const std::string& name) {
    const std::set<std::string> values = take_all(name);
    if (values.size() > 1) throw Refusal{name + " takes one value"};
    return values.empty() ? std::nullopt : std::optional{*values.begin()};
  }

  void expect_no_more() const {
    if (values_.empty()) return;
    throw Refusal{fmt::format(
        "A report has no parameter {:.64}. There are by, from, to, zone, format, advertiser, "
        "campaign, creative and exchange",
        values_.begin()->first)};
  }

 private:
  std::map<std::string, std::set<std::string>> values_;
};

void read_grouping(std::set<std::string> names, Query& query) {
  const auto take = [&names](const char* name) { return names.erase(name) > 0; };
  query.advertiser.grouped = take("advertiser");
  query.creative.grouped = take("creative");
  query.campaign.grouped = take("campaign") || query.creative.grouped;
  query.exchange.grouped = take("exchange");
  if (take("day")) query.period = Period::day;
  if (take("hour")) query.period = Period::hour;
  if (names.empty()) return;
  throw Refusal{fmt::format(
      "A report cannot be by {:.64}. There are advertiser, campaign, creative, exchange, day and "
      "hour",
      *names.begin())};
}

}  // namespace

Query Query::parse(std::string_view text, WallTime now) {
  Parameters given{text};
  Query query{.advertiser = {.only = given.take_in_lower_case("advertiser")},
              .campaign = {.only = given.take_all("campaign")},
              .creative = {.only = given.take_all("creative")},
              .exchange = {.only = given.take_in_lower_case("exchange")},
              .zone = Zone::named(given.take_one("zone").value_or("UTC"))};
  read_grouping(given.take_in_lower_case("by"), query);

  const Day today = query.zone.day_of(now);
  if (const auto from = given.take_one("from")) {
    query.first_day = days_named(*from, today, "from").first;
  }
  if (const auto to = given.take_one("to")) query.last_day = days_named(*to, today, "to").last;
  if (query.last_day && query.first_day > query.last_day) throw Refusal{"from is after to"};

  const std::string format = lower_case(given.take_one("format").value_or("json"));
  if (format != "json" && format != "csv") throw Refusal{"format must be json or csv"};
  query.as_csv = format == "csv";
  given.expect_no_more();
  return query;
}

}  // namespace crosstalk::reports
