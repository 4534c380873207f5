#include "reports/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "api/json.hpp"
#include "csv/write.hpp"

namespace crosstalk::reports {
namespace {

bool is_digits(std::string_view text) {
  return std::ranges::all_of(text, [](char each) { return each >= '0' && each <= '9'; });
}

std::string json_string(const std::string& text) {
  const bool is_plain = std::ranges::all_of(
      text, [](char each) { return each >= ' ' && each <= '~' && each != '"' && each != '\\'; });
  return is_plain ? '"' + text + '"' : api::dump(text);
}

// To six decimals. Empty if there are none to divide by.
std::string per(std::int64_t count, std::int64_t millionths, std::int64_t scale = 1) {
  if (count <= 0) return "";
  const long double share = static_cast<long double>(millionths) * scale / count;
  return Money::from_nanos(std::llround(share)).cpm_text();
}

}  // namespace

struct Report::Cell {
  enum Kind { label, time, number };

  std::string_view column;
  Kind kind;
  std::string text;  // An empty number is null.
};

void refuse_as_too_long() {
  throw Refusal{fmt::format(
      "The report has over {} rows. Ask for fewer days, group by less, or filter it", rows_max)};
}

std::strong_ordering compare_ids(std::string_view a, std::string_view b) {
  const auto rank = [](std::string_view id) { return is_digits(id) ? id.size() : id.npos; };
  return std::pair{rank(a), a} <=> std::pair{rank(b), b};
}

Figures& Figures::operator+=(const Figures& other) {
  return *this = {spend + other.spend, wins + other.wins, pixels + other.pixels,
                  clicks + other.clicks, bids + other.bids};
}

Report::Report(Query query, Directory directory)
    : query_{std::move(query)}, directory_{std::move(directory)} {}

void Report::add(wins::LineKey key, const Figures& figures) {
  std::string advertiser = query_.advertiser.grouped ? listing_of(key.campaign).advertiser : "";
  if (!query_.campaign.grouped) key.campaign.clear();
  rows_[{std::move(advertiser), std::move(key)}] += figures;
  total_ += figures;
  if (rows_.size() > rows_max) refuse_as_too_long();
}

std::string Report::json(bool is_current) const {
  const auto day = [](const std::optional<Day>& known) {
    return known ? json_string(absl::FormatCivilTime(*known)) : "null";
  };
  std::string text = fmt::format(
      R"({{"error":false,"current":{},"zone":{},"from":{},"to":{},"total":)", is_current,
      json_string(query_.zone.name()), day(query_.first_day), day(query_.last_day));
  std::vector<Cell> cells;
  add_figures(total_, cells);
  write_json(cells, text);
  text += R"(,"rows":[)";
  for (const auto* row : sorted_rows()) {
    if (!text.ends_with('[')) text += ',';
    cells.clear();
    add_labels(row->first, cells);
    add_figures(row->second, cells);
    write_json(cells, text);
  }
  text += "]}\n";
  return text;
}

std::string Report::csv() const {
  std::string text;
  std::vector<Cell> cells;
  const auto write_line = [&](const Key& key, const Figures& figures, auto text_of) {
    cells.clear();
    add_labels(key, cells);
    add_figures(figures, cells);
    for (const Cell& cell : cells) (text += text_of(cell)) += ',';
    text.replace(text.size() - 1, 1, "\r\n");
  };
  write_line({}, {}, [](const Cell& cell) { return cell.column; });
  for (const auto* row : sorted_rows()) {
    write_line(row->first, row->second, [](const Cell& cell) {
      return cell.kind == Cell::label ? csv::text_cell(cell.text) : cell.text;
    });
  }
  return text;
}

const Listing& Report::listing_of(const std::string& campaign) const {
  static const Listing unlisted;
  const auto found = directory_.find(campaign);
  return found == directory_.end() ? unlisted : found->second;
}

std::vector<const std::pair<const Report::Key, Figures>*> Report::sorted_rows() const {
  std::vector<const std::pair<const Key, Figures>*> rows;
  for (const auto& row : rows_) {
    if (row.second != Figures{}) rows.push_back(&row);
  }
  std::ranges::sort(rows, [](const auto* first, const auto* second) {
    const auto& [advertiser_a, a] = first->first;
    const auto& [advertiser_b, b] = second->first;
    if (a.hour != b.hour) return a.hour < b.hour;
    if (advertiser_a != advertiser_b) return advertiser_a < advertiser_b;
    if (a.campaign != b.campaign) return std::is_lt(compare_ids(a.campaign, b.campaign));
    if (a.creative != b.creative) return std::is_lt(compare_ids(a.creative, b.creative));
    return a < b;
  });
  return rows;
}

void Report::add_labels(const Key& key, std::vector<Cell>& cells) const {
  const auto& [advertiser, line] = key;
  const bool is_heading = line.hour == WallTime{};
  if (query_.period == Period::day) {
    cells.push_back({"day", Cell::time,
                     is_heading ? "" : absl::FormatCivilTime(query_.zone.day_of(line.hour))});
  } else if (query_.period == Period::hour) {
    cells.push_back({"hour", Cell::time, is_heading ? "" : query_.zone.text_of(line.hour)});
  }
  if (query_.advertiser.grouped) cells.push_back({"advertiser", Cell::label, advertiser});
  if (query_.campaign.grouped) {
    cells.push_back({"campaign", Cell::label, line.campaign});
    cells.push_back({"name", Cell::label, listing_of(line.campaign).name});
  }
  if (query_.creative.grouped) {
    cells.push_back({"creative", Cell::label, line.creative});
    cells.push_back({"adtype", Cell::label, std::string{wins::name_of(line.type)}});
  }
  if (query_.exchange.grouped) cells.push_back({"exchange", Cell::label, line.exchange});
}

void Report::add_figures(const Figures& figures, std::vector<Cell>& cells) {
  cells.push_back({"spend", Cell::number, figures.spend.text()});
  cells.push_back({"wins", Cell::number, std::to_string(figures.wins)});
  cells.push_back({"pixels", Cell::number, std::to_string(figures.pixels)});
  cells.push_back({"clicks", Cell::number, std::to_string(figures.clicks)});
  // An impression's price in nanos is its CPM in millionths.
  cells.push_back({"cpm", Cell::number, per(figures.wins, figures.spend.nanos())});
  cells.push_back({"click_rate", Cell::number, per(figures.wins, figures.clicks, 1'000'000)});
  cells.push_back({"bids", Cell::number, std::to_string(figures.bids)});
  cells.push_back({"win_rate", Cell::number, per(figures.bids, figures.wins, 1'000'000)});
}

// By hand, because a tree of JSON takes many times the time and the memory.
void Report::write_json(const std::vector<Cell>& cells, std::string& text) {
  text += '{';
  for (const Cell& cell : cells) {
    text.append("\"").append(cell.column).append("\":");
    if (cell.kind == Cell::number) {
      text += cell.text.empty() ? "null" : cell.text;
    } else {
      text += json_string(cell.text);
    }
    text += ',';
  }
  text.back() = '}';
}

}  // namespace crosstalk::reports
