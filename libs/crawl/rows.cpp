#include "crawl/rows.hpp"

#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "core/utc.hpp"
#include "csv/write.hpp"

namespace crosstalk::crawl {
namespace {

std::array<std::string_view, 4> fields_of(const adstxt::Record& record) {
  return {record.system, record.account, name_of(record.relationship), record.certification};
}

bool starts_formula(std::string_view field) {
  if (field.empty()) return false;
  const char first = field.front();
  return (first == '=' || first == '+' || first == '-' || first == '@') && !parse_number(field);
}

// A reader might split the line otherwise than we do. No field can hold a comma.
bool has_quote_or_tab(std::string_view text) {
  return text.find('"') != text.npos || text.find('\t') != text.npos;
}

// False, with nothing appended, in the rare case that a field needs quotes.
bool append_plainly(std::string& output, std::string_view start,
                    std::span<const adstxt::Record> records) {
  const std::size_t before = output.size();
  std::size_t size = 0;
  for (const adstxt::Record& record : records) {
    if (starts_formula(record.account) || starts_formula(record.certification)) return false;
    size += start.size() + 1;
    for (const std::string_view field : fields_of(record)) size += 1 + field.size();
  }
  output.resize(before + size, ',');
  char* end = output.data() + before;
  for (const adstxt::Record& record : records) {
    end = std::ranges::copy(start, end).out;
    for (const std::string_view field : fields_of(record))
      end = std::ranges::copy(field, end + 1).out;
    *end++ = '\n';
  }
  if (!has_quote_or_tab(std::string_view{output}.substr(before))) return true;
  output.resize(before);
  return false;
}

}  // namespace

void append_output_lines(std::string& output, const Rows& rows) {
  const absl::CivilSecond at =
      absl::ToCivilSecond(absl::FromUnixMillis(epoch_ms(rows.fetched_at)), absl::UTCTimeZone());
  const std::string start = fmt::format("{}-{}-{:02} {:02}:{:02}:{:02},{}", at.year(), at.month(),
                                        at.day(), at.hour(), at.minute(), at.second(), rows.source);
  if (append_plainly(output, start, rows.records)) return;
  for (const adstxt::Record& record : rows.records) {
    output += start;
    for (const std::string_view field : fields_of(record)) {
      const bool needs_quotes = starts_formula(field) || has_quote_or_tab(field);
      (output += ',') += needs_quotes ? csv::text_cell(field) : field;
    }
    output += '\n';
  }
}

std::string sql_date(WallTime time) { return utc::text(time, utc::sql_seconds); }

std::int64_t day_number(WallTime time) {
  using namespace std::chrono;
  return 6211 + (floor<days>(time) - sys_days{2017y / January / 1}).count();
}

}  // namespace crosstalk::crawl
