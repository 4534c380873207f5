#include "windows/tumbler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "core/utc.hpp"

namespace crosstalk::windows {
namespace {

constexpr WallTime year_10000 = from_epoch_ms(253'402'300'800'000);
constexpr std::size_t entry_bytes = 160;  // Beside its text, in a table that is half full.

}  // namespace

std::vector<const std::pair<const std::string, Sum>*> Window::in_key_order() const {
  std::vector<const std::pair<const std::string, Sum>*> entries;
  entries.reserve(sums.size());
  for (const auto& entry : sums) entries.push_back(&entry);
  std::ranges::sort(entries, [](const auto* a, const auto* b) { return a->first < b->first; });
  return entries;
}

Tumbler::Tumbler(const Rules& rules, std::int64_t position)
    : Tumbler{rules, Checkpoint{rules.size, position}} {}

Tumbler::Tumbler(const Rules& rules, Checkpoint checkpoint)
    : rules_{rules}, restored_{std::move(checkpoint)}, position_{restored_.replay_from()} {
  if (restored_.size != rules_.size && !restored_.first_offsets.empty()) {
    throw std::runtime_error{fmt::format(
        "Windows of {} ms are open, but the setting is now {} ms. Set it back, or name a new "
        "consumer group to sum the topic again from its start.",
        restored_.size.count(), rules_.size.count())};
  }
  advance(restored_.stream_time);
}

Outcome Tumbler::add(std::int64_t offset, WallTime time, const Fact* fact, WallTime now) {
  if (offset < position_) {  // The topic was made anew, so the offsets that we hold mean nothing.
    restored_.position = 0;
    for (auto& [start, window] : open_) window.first_offset = offset;
  }
  position_ = offset + 1;
  const bool is_readable = fact != nullptr && time >= WallTime{} && time < year_10000;
  if (offset < restored_.position) {
    if (is_readable) replay(offset, time, *fact);
    return Outcome::replayed;
  }
  if (!is_readable) return Outcome::malformed;

  Outcome outcome = Outcome::summed;
  if (time < closed_before_) outcome = Outcome::late;
  // Whole windows are refused, since a replay could not tell one's records apart.
  if (time > now + rules_.ahead_max && start_of(time) > now + rules_.ahead_max &&
      !open_.contains(start_of(time))) {
    outcome = Outcome::ahead;
  }
  if (outcome != Outcome::summed && !rules_.keeps_all) return outcome;

  if (!sum(window_at(time, offset), time, *fact)) return Outcome::repeat;
  advance(rules_.keeps_all ? std::min(time, now) : time);
  while (bytes_ > rules_.bytes_max || open_.size() > open_windows_max) {
    open_.begin()->second.cut_short = true;
    close(open_.begin());
  }
  return fact->flawed ? Outcome::malformed : outcome;
}

void Tumbler::close_by_clock(WallTime now) {
  if (is_replaying()) return;
  for (auto place = open_.begin(); place != open_.end();) {
    const WallTime closes_at = place->second.end + rules_.grace;
    const bool is_due = closes_at <= now || place->first > now + rules_.ahead_max;
    place = is_due ? close(place) : std::next(place);
    // What comes later must be late, or the window would have a second result.
    if (is_due && !rules_.keeps_all) advance(closes_at);
  }
}

Checkpoint Tumbler::checkpoint() const {
  if (is_replaying()) return restored_;
  Checkpoint checkpoint{rules_.size, position_, stream_time_};
  for (const auto& [start, window] : open_) checkpoint.first_offsets[start] = window.first_offset;
  return checkpoint;
}

WallTime Tumbler::start_of(WallTime time) const {
  return time - time.time_since_epoch() % rules_.size;
}

Window& Tumbler::window_at(WallTime time, std::int64_t offset) {
  if (!open_.empty()) {
    Window& newest = open_.rbegin()->second;
    if (time >= newest.start && time < newest.end) return newest;
  }
  const WallTime start = start_of(time);
  const auto [place, is_new] = open_.try_emplace(start);
  if (is_new) place->second = {start, start + rules_.size, offset};
  return place->second;
}

bool Tumbler::sum(Window& window, WallTime time, const Fact& fact) {
  const auto take_room = [&](std::size_t text_size) {
    window.bytes += entry_bytes + text_size;
    bytes_ += entry_bytes + text_size;
  };
  if (!fact.source.empty()) {
    if (!window.sources.insert(fmt::format("{}\n{}", fact.source, fact.key)).second) return false;
    take_room(fact.source.size() + fact.key.size());
  }
  const auto [entry, is_new] =
      window.sums.try_emplace(absl::string_view{fact.key.data(), fact.key.size()});
  if (is_new) take_room(fact.key.size());
  Sum& sum = entry->second;
  sum.total += fact.amount;
  if (fact.marked) sum.marked += fact.amount;
  sum.latest = std::max(sum.latest, time);
  return true;
}

void Tumbler::replay(std::int64_t offset, WallTime time, const Fact& fact) {
  const auto listed = restored_.first_offsets.find(start_of(time));
  if (listed != restored_.first_offsets.end() && offset >= listed->second) {
    sum(window_at(time, offset), time, fact);
  }
}

void Tumbler::advance(WallTime time) {
  if (time <= stream_time_) return;
  stream_time_ = time;
  if (time - rules_.grace < closed_before_ + rules_.size) return;
  closed_before_ = start_of(time - rules_.grace);
  while (!open_.empty() && open_.begin()->first < closed_before_) close(open_.begin());
}

Tumbler::Place Tumbler::close(Place place) {
  bytes_ -= place->second.bytes;
  closed_.push_back(std::move(place->second));
  return open_.erase(place);
}

std::string text_of(WallTime time) { return utc::text(time, utc::iso_milliseconds); }

}  // namespace crosstalk::windows
