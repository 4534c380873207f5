#include "crawl/rows.hpp"

#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "csv/write.hpp"

namespace crosstalk::crawl {
namespace {

char* put(char* to, std::string_view text) { return std::copy(text.begin(), text.end(), to); }

std::string_view take_until(char end, std::string_view& text) {
  const std::string_view taken = text.substr(0, text.find(end));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

// Whether a spreadsheet would run the field, or a CSV reader split it otherwise than we do.
bool needs_quotes(std::string_view field) {
  if (field.empty() || parse_number(field)) return false;
  return std::string_view{"=+-@"}.find(field[0]) != field.npos ||
         field.find_first_of("\"\t") != field.npos;
}

// A quick look at all the records, of which hardly any need quotes.
bool may_need_quotes(std::string_view lines) {
  const auto holds = [lines](char sign) { return lines.find(sign) != lines.npos; };
  if (std::ranges::any_of(std::string_view{"=+@\"\t"}, holds)) return true;
  for (std::size_t at = 0; (at = lines.find('-', at + 1)) != lines.npos;) {
    if (lines[at - 1] == ',') return true;
  }
  return false;
}

}  // namespace

std::string lines_of(const adstxt::File& file) {
  std::size_t size = 0;
  for (const adstxt::Record& record : file.records) {
    size += record.system.size() + record.account.size() + name_of(record.relationship).size() +
            record.certification.size() + 4;
  }
  std::string lines(size, ',');
  char* to = lines.data();
  for (const adstxt::Record& record : file.records) {
    to = put(to, record.system) + 1;
    to = put(to, record.account) + 1;
    to = put(to, name_of(record.relationship)) + 1;
    to = put(to, record.certification);
    *to++ = '\n';
  }
  return lines;
}

std::array<std::string_view, 4> take_record(std::string_view& lines) {
  return {take_until(',', lines), take_until(',', lines), take_until(',', lines),
          take_until('\n', lines)};
}

void append_output_lines(std::string& output, const Rows& rows) {
  const absl::CivilSecond at =
      absl::ToCivilSecond(absl::FromUnixMillis(epoch_ms(rows.fetched_at)), absl::UTCTimeZone());
  const std::string start = fmt::format("{}-{}-{:02} {:02}:{:02}:{:02},{}", at.year(), at.month(),
                                        at.day(), at.hour(), at.minute(), at.second(), rows.source);
  const bool is_plain = !may_need_quotes(rows.lines);
  for (std::string_view lines = rows.lines; !lines.empty(); output += '\n') {
    output += start;
    if (is_plain) {
      (output += ',') += take_until('\n', lines);
      continue;
    }
    for (const std::string_view field : take_record(lines)) {
      (output += ',') += needs_quotes(field) ? csv::text_cell(field) : field;
    }
  }
}

std::string sql_date(WallTime time) {
  return absl::FormatTime("%Y-%m-%d %H:%M:%S", absl::FromUnixMillis(epoch_ms(time)),
                          absl::UTCTimeZone());
}

std::int64_t day_number(WallTime time) {
  using namespace std::chrono;
  return 6211 + (floor<days>(time) - sys_days{2017y / January / 1}).count();
}

}  // namespace crosstalk::crawl
