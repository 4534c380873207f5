#include "console/board.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "api/json.hpp"
#include "core/text.hpp"

namespace crosstalk::console {
namespace {

constexpr std::size_t points_per_row_min = 24;
constexpr std::size_t points_per_row_max = 720;
constexpr std::size_t text_size_max = 600;

std::string json_text(std::string_view text) { return api::dump(text.substr(0, text_size_max)); }
std::string json_amount(const std::optional<Money>& money) {
  return money ? money->text() : "null";
}

// Empty if there is none.
std::string excess_of(const Limits& limits, const budget::Spend& spend) {
  constexpr std::int64_t cent = 10'000'000;
  if (spend.daily <= Money{}) return {};
  for (const auto& [period, limit, spent] : {std::tuple{"total", limits.total, spend.total},
                                             {"daily", limits.daily, spend.daily},
                                             {"hourly", limits.hourly, spend.hourly}}) {
    // A limit of 0 is how some people stop a campaign.
    if (!limit || *limit <= Money{}) continue;
    if ((spent - *limit).nanos() <= std::max(limit->nanos() / 100, cent)) continue;
    return fmt::format("has spent {} against its {} budget of {}.",
                       in_words(Money::from_nanos((spent.nanos() + cent / 2) / cent * cent)),
                       period, in_words(*limit));
  }
  return {};
}

void add_item(std::string& list, const std::string& item) {
  if (!list.empty()) list += ',';
  list += item;
}

}  // namespace

void Board::describe(const std::string& id, Description description, WallTime now) {
  const auto [found, is_new] = rows_.try_emplace(id);
  Row& row = found->second;
  const Description& before = row.description;
  if (!is_new && before == description) return;
  if (is_new) {
    ids_.reset();
  } else {
    std::string change = describe_change(before.limits, description.limits);
    if (before.pacing != description.pacing) {
      change += fmt::format("Pacing changed from {} to {}. ", name_of(before.pacing),
                            name_of(description.pacing));
    }
    if (before.tuning != description.tuning) change += description.tuning;
    note(id, change, now);
  }
  if (is_new || before.condition != description.condition) {
    record(row, now, description.condition.state, description.condition.reason);
  }
  row.description = std::move(description);
  if (row.outlay) {
    set_overspent(id, row, !excess_of(row.description.limits, row.outlay->spend).empty());
  }
  changed_.described.push_back(id);
}

void Board::measure(const std::string& id, budget::Outlay outlay, WallTime now) {
  const auto found = rows_.find(id);
  if (found == rows_.end()) return;
  Row& row = found->second;
  const bool moved = !row.outlay || has_moved(*row.outlay, outlay);
  if (moved) {
    if (row.outlay && !std::exchange(row.spends, true)) ++spending_count_;
    const std::size_t share = std::clamp(points_max / std::max<std::size_t>(1, spending_count_),
                                         points_per_row_min, points_per_row_max);
    // Without the end of a flat stretch, a chart would show it as a slope.
    if (row.outlay) row.history.add(std::max(row.measured_at, still_at_), *row.outlay, share);
    row.history.add(now, outlay, share);
    set_overspent(id, row, !excess_of(row.description.limits, outlay.spend).empty());
  }
  outlay.rate = {row.history.per_minute(now)};
  if (moved || outlay.rate != row.outlay->rate || outlay.forecast != row.outlay->forecast) {
    changed_.measured.push_back(id);
  }
  row.outlay = outlay;
  row.measured_at = now;
}

void Board::note(const std::string& id, const std::string& change, WallTime now) {
  const auto found = rows_.find(id);
  if (found == rows_.end() || change.empty()) return;
  record(found->second, now, std::nullopt, std::string{trim(change)});
}

void Board::remove(const std::string& id) {
  auto gone = rows_.extract(id);
  if (!gone) return;
  ids_.reset();
  set_overspent(id, gone.mapped(), false);
  if (gone.mapped().spends) --spending_count_;
  changed_.removed.push_back(id);
}

void Board::record(Row& row, WallTime now, std::optional<State> state, const std::string& text) {
  if (!last_text_ || *last_text_ != text) {
    last_text_ = std::make_shared<const std::string>(text.substr(0, text_size_max));
  }
  if (row.timeline.size() == events_per_row_max) row.timeline.erase(row.timeline.begin());
  row.timeline.push_back({now, state, last_text_});
}

void Board::set_overspent(const std::string& id, Row& row, bool is_overspent) {
  if (std::exchange(row.is_overspent, is_overspent) == is_overspent) return;
  if (is_overspent) return overspent_.push_back(id);
  std::erase(overspent_, id);
}

Board::Ids Board::ids() {
  if (Ids shared = ids_.lock()) return shared;
  const auto ids = std::make_shared<std::vector<std::string>>();
  ids->reserve(rows_.size());
  for (const auto& [id, row] : rows_) ids->push_back(id);
  ids_ = ids;
  return ids;
}

std::vector<std::pair<std::string, std::string>> Board::overspent(std::size_t count_max) const {
  std::vector<std::pair<std::string, std::string>> found;
  for (const std::string& id : overspent_) {
    if (found.size() == count_max) break;
    const Row& row = rows_.at(id);
    found.emplace_back(id, excess_of(row.description.limits, row.outlay.value().spend));
  }
  return found;
}

std::string Board::take_changes() {
  const Changed changed = std::exchange(changed_, {});
  const auto& [described, measured, removed] = changed;
  return described.empty() && measured.empty() && removed.empty() ? "" : json_of(changed);
}

std::string Board::json_of(std::span<const std::string> ids) const {
  const std::vector<std::string> all{ids.begin(), ids.end()};
  return json_of(Changed{all, all});
}

// By hand, because a tree of JSON takes many times as long.
std::string Board::json_of(const Changed& changed) const {
  std::string described;
  for (const std::string& id : changed.described) {
    const auto found = rows_.find(id);
    if (found == rows_.end()) continue;
    const auto& [name, condition, limits, pacing, tuning] = found->second.description;
    add_item(described,
             fmt::format(R"([{},{},"{}",{},"{}",{},{},{}])", json_text(id), json_text(name),
                         name_of(condition.state), json_text(condition.reason), name_of(pacing),
                         json_amount(limits.total), json_amount(limits.daily),
                         json_amount(limits.hourly)));
  }
  std::string measured;
  for (const std::string& id : changed.measured) {
    const auto found = rows_.find(id);
    if (found == rows_.end() || !found->second.outlay) continue;
    add_item(measured, fmt::format("[{},{}]", json_text(id), figures_json(*found->second.outlay)));
  }
  std::string removed;
  for (const std::string& id : changed.removed) {
    if (!rows_.contains(id)) add_item(removed, json_text(id));
  }
  return fmt::format(R"({{"described":[{}],"measured":[{}],"removed":[{}]}})", described, measured,
                     removed);
}

std::string Board::history_of(const std::string& id) const {
  const auto found = rows_.find(id);
  if (found == rows_.end() || !found->second.outlay) return "[]";
  const Row& row = found->second;
  History history = row.history;
  history.add(std::max(row.measured_at, still_at_), *row.outlay, points_per_row_max + 1);
  return history.json();
}

std::string Board::timeline_of(const std::string& id) const {
  const auto found = rows_.find(id);
  if (found == rows_.end()) return "[]";
  std::string events;
  for (const auto& [time, state, text] : found->second.timeline) {
    add_item(events, fmt::format(R"({{"time":{},"state":"{}","text":{}}})", epoch_ms(time),
                                 state ? name_of(*state) : "changed", json_text(*text)));
  }
  return '[' + events + ']';
}

bool has_moved(const budget::Outlay& before, const budget::Outlay& after) {
  return before.spend != after.spend || before.forecast.in_flight != after.forecast.in_flight ||
         before.forecast.planned != after.forecast.planned;
}

std::string figures_json(const budget::Outlay& outlay) {
  const auto& [spend, rate, forecast] = outlay;
  return fmt::format("[{},{},{},{},{},{},{},{},{}]", spend.total.text(), spend.daily.text(),
                     spend.hourly.text(), forecast.in_flight.text(), json_amount(forecast.planned),
                     rate.per_minute.text(), forecast.margin.text(), forecast.missing.text(),
                     forecast.ends_at ? fmt::to_string(epoch_ms(*forecast.ends_at)) : "null");
}

}  // namespace crosstalk::console
