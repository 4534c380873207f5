#include "wins/folder.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "core/text.hpp"

namespace crosstalk::wins {
namespace {

// September 2001. Anything before it is zero, or seconds where milliseconds belong.
constexpr WallTime earliest_time = from_epoch_ms(1'000'000'000'000);
constexpr WallTime latest_time = from_epoch_ms(10'000'000'000'000);

bool is_plausible(WallTime time) { return time >= earliest_time && time < latest_time; }

std::string bounded(std::string_view id) {
  return std::string{id.size() <= id_size_max ? id : other_id};
}

void prefetch(std::string_view bytes) {
  constexpr std::size_t cache_line_size = 64;
  for (std::size_t at = 0; at < bytes.size(); at += cache_line_size) __builtin_prefetch(&bytes[at]);
}

LineId hash_of_ids(const Win& win) {
  LineId both;
  for (const std::string_view id : {win.exchange, win.campaign, win.creative}) {
    const XXH128_hash_t hash = XXH3_128bits_withSeed(id.data(), id.size(), both.first);
    both = {hash.low64, std::rotl(both.second, 1) ^ hash.high64};
  }
  return both;
}

Identity identity_of(std::string_view request, std::uint64_t ids_hash, std::optional<Money> price) {
  const std::int64_t nanos = price ? price->nanos() : std::numeric_limits<std::int64_t>::min();
  const XXH128_hash_t hash = XXH3_128bits_withSeed(
      request.data(), request.size(), XXH3_64bits_withSeed(&nanos, sizeof nanos, ids_hash));
  return {hash.low64, static_cast<std::uint32_t>(hash.high64)};
}

// The win's own time, unless Kafka had the record well before it.
std::optional<WallTime> time_of(const Win& win, const Record& record) {
  const WallTime time = from_epoch_ms(parse_number(win.timestamp).value_or(0));
  const bool premature = is_plausible(record.time) && time > record.time + clock_skew_max;
  if (!is_plausible(time) || premature) return std::nullopt;
  return time;
}

}  // namespace

std::string_view name_of(Outcome outcome) {
  constexpr std::array<std::string_view, outcome_count> names{
      "booked", "booked_at_zero", "estimated", "repeat", "malformed", "no_campaign", "no_price"};
  return names.at(static_cast<std::size_t>(outcome));
}

Folder::Folder(Event event, const Rules& rules, const Prices& prices)
    : event_{event},
      rules_{rules},
      prices_{prices},
      parser_{event},
      window_{rules.repeat_window, rules.repeat_window_size_max} {}

void Folder::reset_window(const WindowStart& start) {
  window_ = {rules_.repeat_window, rules_.repeat_window_size_max, start};
}

// Memory is slow, so each record and its places in the tables are asked for before their turn.
std::span<const Notice> Folder::read(std::span<const Record> records, WallTime now) {
  const std::span notices{notices_.data(), std::min(records.size(), notices_.size())};
  for (std::size_t index = 0; index < notices.size(); ++index) {
    if (index + 2 < records.size()) prefetch(records[index + 2].value);
    read(records[index], now, notices[index]);
  }
  for (const Notice& notice : notices) {  // In a loop of their own, the waits overlap.
    if (notice.identity) window_.prefetch(*notice.identity);
    sums_.prefetch(notice.line);
  }
  return notices;
}

[[gnu::flatten]] void Folder::read(const Record& record, WallTime now, Notice& notice) {
  const Win* win = parser_.parse(record.value);
  notice.identity.reset();
  if (win == nullptr || win->campaign.empty()) {
    notice.outcome = win == nullptr ? Outcome::malformed : Outcome::no_campaign;
    return;
  }

  notice.time = time_of(*win, record);
  const WallTime time = notice.time.value_or(record.time);
  const bool is_believed = is_plausible(time) && time <= now + clock_skew_max;
  notice.hour = std::chrono::floor<std::chrono::hours>(is_believed ? time : now);

  const LineId ids = hash_of_ids(*win);
  const auto type = static_cast<std::uint64_t>(ad_type_named(win->ad_type));
  notice.line = {ids.first + epoch_ms(notice.hour), ids.second + type};

  const std::optional<Money> price = Money::parse_cpm(win->price);
  // Without a request id, nothing shows that two wins are one. A bidder writes each bid once.
  if (!win->request.empty() && event_ != Event::bid)
    notice.identity = identity_of(win->request, ids.first, price);

  if (price >= Money{} && price <= rules_.price_max) {
    notice.charge = *price;
    notice.outcome = price == Money{} ? Outcome::booked_at_zero : Outcome::booked;
  } else if (event_ != Event::win) {
    notice.charge = {};
    notice.outcome = Outcome::booked;
  } else {
    const std::optional<Money> charge = estimate(*win);
    notice.charge = charge.value_or(Money{});
    notice.outcome = charge ? Outcome::estimated : Outcome::no_price;
  }
}

Outcome Folder::add(const Record& record, const Notice& notice) {
  if (recall(record, notice)) return Outcome::repeat;
  if (is_dead(notice.outcome)) return notice.outcome;
  Sum& sum = sum_of(record, notice);
  sum.spend += notice.charge;
  ++sum.count;
  if (notice.outcome == Outcome::estimated) {
    sum.estimated_spend += notice.charge;
    ++sum.estimated_count;
  }
  return notice.outcome;
}

bool Folder::recall(const Record& record, const Notice& notice) {
  return notice.identity && window_.repeats(*notice.identity, record.offset, notice.time);
}

std::vector<Line> Folder::take_lines() {
  std::vector<Line> lines;
  lines.reserve(keys_.size());
  for (auto& [id, key] : std::exchange(keys_, {}))
    lines.push_back({std::move(key), tally_of(sums_.at(id))});
  sums_.clear();
  return lines;
}

std::optional<Money> Folder::estimate(const Win& win) const {
  const std::optional<Money> bid = Money::parse_cpm(win.cost);
  if (bid && *bid > Money{} && *bid <= rules_.price_max) return bid;
  const std::optional<Money> configured = prices_.highest(win.campaign, win.creative);
  return configured > Money{} ? configured : std::nullopt;
}

Tally Folder::tally_of(const Sum& sum) const {
  if (event_ == Event::pixel) return {.pixels = sum.count};
  if (event_ == Event::click) return {.clicks = sum.count};
  if (event_ == Event::bid) return {.bids = sum.count};
  return {sum.spend, sum.count, sum.estimated_spend, sum.estimated_count};
}

Folder::Sum& Folder::sum_of(const Record& record, const Notice& notice) {
  const auto [entry, is_new] = sums_.try_emplace(notice.line);
  if (is_new) {
    // Parsing again for a line's first win is cheaper than keeping the ids of every win.
    const Win& win = *parser_.parse(record.value);
    keys_.emplace_back(notice.line,
                       LineKey{bounded(win.campaign), bounded(win.creative),
                               ad_type_named(win.ad_type), bounded(win.exchange), notice.hour});
  }
  return entry->second;
}

}  // namespace crosstalk::wins
