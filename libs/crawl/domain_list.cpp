#include "crawl/domain_list.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "adstxt/blanks.hpp"
#include "adstxt/host.hpp"
#include "core/text.hpp"
#include "crawl/lines.hpp"
#include "csv/sheet.hpp"

namespace crosstalk::crawl {
namespace {

using Cells = std::vector<std::string_view>;

Cells cells_of(std::string_view row, std::string_view separators) {
  Cells cells;
  bool quoted = false;
  for (std::size_t start = 0, at = 0; at <= row.size(); ++at) {
    if (at < row.size() && row[at] == '"') quoted = !quoted;
    if (at < row.size() && (quoted || separators.find(row[at]) == separators.npos)) continue;
    std::string_view cell = adstxt::trim_blanks(row.substr(start, at - start));
    if (cell.size() > 1 && cell.front() == cell.back() && (cell[0] == '"' || cell[0] == '\'')) {
      cell = adstxt::trim_blanks(cell.substr(1, cell.size() - 2));
    }
    cells.push_back(cell);
    start = at + 1;
  }
  return cells;
}

std::string host_in(std::string_view cell) {
  const bool is_mail_address = cell.find('@') != cell.npos && cell.find('/') == cell.npos;
  std::string host = is_mail_address ? "" : adstxt::host_of(cell);
  return adstxt::root_of(host).empty() ? "" : host;
}

std::optional<std::size_t> column_of_domains(const Cells& header) {
  constexpr std::array names{"domain", "domains", "domain name", "site.domain", "host",  "hostname",
                             "url",    "urls",    "website",     "site",        "origin"};
  for (const std::string_view name : names) {
    const auto found = std::ranges::find_if(
        header, [name](std::string_view cell) { return equal_ignoring_case(cell, name); });
    if (found != header.end()) return found - header.begin();
  }
  return std::nullopt;
}

bool is_spreadsheet_error(std::string_view cell) {
  return cell == "#N/A" ||
         (cell.find(' ') == cell.npos && (cell.ends_with('!') || cell.ends_with('?')));
}

// All the cells of a row that holds nothing but hosts, else its first host.
std::vector<std::string> hosts_among(const Cells& cells) {
  std::vector<std::string> hosts;
  bool has_others = false;
  for (const std::string_view cell : cells) {
    if (cell.empty()) continue;
    std::string host = host_in(cell);
    has_others |= host.empty();
    if (!host.empty()) hosts.push_back(std::move(host));
  }
  if (has_others && hosts.size() > 1) hosts.resize(1);
  return hosts;
}

}  // namespace

DomainList read_domain_list(std::string_view bytes) {
  const std::string text = csv::as_utf8(bytes);
  DomainList list;
  std::optional<std::size_t> column;
  std::size_t line = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view whole = adstxt::trim_blanks(take_line(rest));
    const std::string_view row = whole.substr(0, whole.find(" #"));
    ++line;
    const Cells cells = cells_of(row, ",;\t|");
    if (std::ranges::all_of(cells, &std::string_view::empty)) continue;
    if (list.hosts.empty() && column_of_domains(cells)) {
      column = column_of_domains(cells);
      list.skipped.clear();  // Titles.
      continue;
    }
    if (row.starts_with('#') && !is_spreadsheet_error(cells[0])) continue;
    auto hosts = hosts_among(column && *column < cells.size() ? Cells{cells[*column]} : cells);
    if (hosts.empty() && cells.size() == 1) hosts = hosts_among(cells_of(row, " "));
    const bool is_header = list.hosts.empty() && !column && row.find('.') == row.npos;
    if (hosts.empty() && !is_header) list.skipped.push_back({line, std::string{row}});
    for (std::string& host : hosts) list.hosts.push_back(std::move(host));
  }
  return list;
}

}  // namespace crosstalk::crawl
