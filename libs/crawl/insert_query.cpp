#include "crawl/insert_query.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <stdexcept>

#include "core/text.hpp"

namespace crosstalk::crawl {
namespace {

constexpr std::array<std::string_view, 6> field_names{
    "insertDate", "sourceDomain", "adServingDomain", "publisherAccId", "accType", "certAuthId"};
constexpr std::size_t date_field = 0;
constexpr std::size_t source_field = 1;
constexpr char mark = '\0';
constexpr std::size_t rows_per_statement_max = 256;
constexpr std::size_t certification_size_max = 200;

bool is_word(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

// Where the quoted text that opens at `at` closes, or `at` if none opens there.
std::size_t end_of_quoted(std::string_view sql, std::size_t at) {
  if (std::string_view{"'\"`"}.find(sql[at]) == sql.npos) return at;
  return std::min(sql.find(sql[at], at + 1), sql.size() - 1);
}

// Takes "(a, f(b, c))" off `sql`, and returns its items.
std::vector<std::string_view> take_list(std::string_view& sql) {
  std::vector<std::string_view> items;
  sql = trim(sql);
  if (!sql.starts_with('(')) return {};
  for (std::size_t at = 0, start = 1, depth = 0; at < sql.size(); at = end_of_quoted(sql, at) + 1) {
    depth += sql[at] == '(' ? 1 : 0;
    if (depth == 1 && (sql[at] == ',' || sql[at] == ')')) {
      items.push_back(sql.substr(start, at - start));
      start = at + 1;
    }
    if (sql[at] == ')' && --depth == 0) {
      sql.remove_prefix(at + 1);
      return items;
    }
  }
  return {};
}

// Notes in this field are common, and a database would refuse the whole domain for an odd one.
std::string_view storable(std::string_view certification) {
  const auto is_printable = [](char letter) { return letter >= ' ' && letter <= '~'; };
  const bool fits = certification.size() <= certification_size_max;
  return fits && std::ranges::all_of(certification, is_printable) ? certification : "";
}

}  // namespace

InsertQuery::InsertQuery(std::string_view sql, Marks marks) : marks_{marks} {
  sql = trim(sql);
  if (sql.ends_with(';')) sql = trim(sql.substr(0, sql.size() - 1));
  for (std::size_t at = 0, end = 0; at < sql.size(); at = end) {
    end = sql.substr(at).starts_with("::") ? at + 2 : end_of_quoted(sql, at) + 1;
    if (sql[at] != ':' || end != at + 1 || end == sql.size() || !is_word(sql[end])) {
      sql_ += sql.substr(at, end - at);
      continue;
    }
    while (end < sql.size() && is_word(sql[end])) ++end;
    const std::string_view name = sql.substr(at + 1, end - at - 1);
    const auto* const field = std::ranges::find_if(
        field_names, [name](std::string_view known) { return equal_ignoring_case(known, name); });
    if (field == field_names.end()) {
      throw std::invalid_argument{fmt::format("has the mark :{}, but the marks are :{}.", name,
                                              fmt::join(field_names, ", :"))};
    }
    fields_.push_back(field - field_names.begin());
    sql_ += mark;
  }
  if (fields_.empty()) throw std::invalid_argument{"has no mark, such as :sourceDomain."};

  // INSERT INTO table (columns) VALUES (values) tail
  const std::string lower = lower_case(sql_);
  const std::size_t into = lower.find("into ");
  const std::size_t opening = lower.find('(');
  if (into >= opening || opening == lower.npos) return;
  const std::string table = sql_.substr(into + 5, opening - into - 5);
  std::string_view rest = std::string_view{sql_}.substr(opening);
  const auto columns = take_list(rest);
  rest = trim(rest);
  if (!equal_ignoring_case(rest.substr(0, 6), "values")) return;
  const std::string_view group = rest = rest.substr(6);
  const auto values = take_list(rest);
  if (values.empty() || values.size() != columns.size()) return;
  if (rest.empty() && sql_.back() == ')') values_group_ = group;

  std::array<std::string, 2> conditions;
  for (std::size_t column = 0, marks_seen = 0; column < columns.size(); ++column) {
    const auto count = std::ranges::count(values[column], mark);
    if (count == 1 && fields_[marks_seen] <= source_field) {
      conditions.at(fields_[marks_seen]) = fmt::format("{} = {}", columns[column], values[column]);
    }
    marks_seen += count;
  }
  if (conditions[date_field].empty() || conditions[source_field].empty()) return;
  probe_ = fmt::format("SELECT 1 FROM {} WHERE {} LIMIT 1", table, fmt::join(conditions, " AND "));
}

std::string InsertQuery::with_marks(std::string_view text, std::size_t& count) const {
  std::string sql;
  for (const char letter : text) {
    if (letter != mark) {
      sql += letter;
    } else {
      sql += marks_ == Marks::question ? "?" : "$" + std::to_string(++count);
    }
  }
  return sql;
}

InsertQuery::Statement InsertQuery::take(Rows& rows) const {
  const std::size_t most = values_group_.empty() ? 1 : rows_per_statement_max;
  // A power of two, so that a server prepares few statements.
  const std::size_t count = std::bit_floor(std::min(most, rows.records.size()));
  const std::string date = sql_date(rows.fetched_at);
  Statement statement;
  std::size_t mark_count = 0;
  for (const adstxt::Record& record : rows.records.first(count)) {
    statement.sql += with_marks(statement.sql.empty() ? sql_ : ',' + values_group_, mark_count);
    const std::array<std::string_view, 6> fields{date,
                                                 rows.source,
                                                 record.system,
                                                 record.account,
                                                 name_of(record.relationship),
                                                 storable(record.certification)};
    for (const std::size_t field : fields_) statement.values.emplace_back(fields.at(field));
  }
  rows.records = rows.records.subspan(count);
  return statement;
}

std::optional<InsertQuery::Statement> InsertQuery::probe(const Rows& rows) const {
  if (probe_.empty()) return std::nullopt;
  std::size_t mark_count = 0;
  return Statement{with_marks(probe_, mark_count),
                   {sql_date(rows.fetched_at), std::string{rows.source}}};
}

}  // namespace crosstalk::crawl
