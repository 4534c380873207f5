#include "wins/folder.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <limits>

#include "core/text.hpp"

namespace crosstalk::wins {
namespace {

// September 2001. Anything before it is zero, or seconds where milliseconds belong.
constexpr WallTime earliest_time = from_epoch_ms(1'000'000'000'000);
constexpr WallTime latest_time = from_epoch_ms(10'000'000'000'000);

bool is_plausible(WallTime time) { return time >= earliest_time && time < latest_time; }

std::string_view bounded(std::string_view id) { return id.size() <= id_size_max ? id : other_id; }

std::uint64_t hash_of_ids(const Win& win) {
  std::uint64_t hash = 0;
  for (const std::string_view id : {win.exchange, win.campaign, win.creative}) {
    hash = XXH3_64bits_withSeed(id.data(), id.size(), hash);
  }
  return hash;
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

Folder::Folder(const Rules& rules, const Prices& prices)
    : rules_{rules}, prices_{prices}, window_{rules.repeat_window, rules.repeat_window_size_max} {}

void Folder::reset_window(const WindowStart& start) {
  window_ = {rules_.repeat_window, rules_.repeat_window_size_max, start};
}

[[gnu::flatten]] Notice Folder::read(const Record& record, WallTime now) {
  const Win* win = parser_.parse(record.value);
  if (win == nullptr) return {Outcome::malformed};
  if (win->campaign.empty()) return {Outcome::no_campaign};

  Notice notice{.time = time_of(*win, record)};
  const std::uint64_t ids_hash = hash_of_ids(*win);
  const std::optional<Money> price = Money::parse_cpm(win->price);
  // Without a request id, nothing shows that two wins are one.
  if (!win->request.empty()) {
    notice.identity = identity_of(win->request, ids_hash, price);
    window_.prefetch(*notice.identity);
  }

  if (price >= Money{} && price <= rules_.price_max) {
    notice.charge = *price;
    notice.outcome = price == Money{} ? Outcome::booked_at_zero : Outcome::booked;
  } else {
    const std::optional<Money> charge = estimate(*win);
    notice.charge = charge.value_or(Money{});
    notice.outcome = charge ? Outcome::estimated : Outcome::no_price;
  }

  const WallTime time = notice.time.value_or(record.time);
  const bool is_believed = is_plausible(time) && time <= now + clock_skew_max;
  notice.line = line_of(*win, ids_hash, is_believed ? time : now);
  return notice;
}

Outcome Folder::add(const Notice& notice, std::int64_t offset) {
  if (recall(notice, offset)) return Outcome::repeat;
  if (notice.outcome == Outcome::estimated) {
    lines_[notice.line].tally += {notice.charge, 1, notice.charge, 1};
  } else if (!is_dead(notice.outcome)) {
    lines_[notice.line].tally += {notice.charge, 1};
  }
  return notice.outcome;
}

bool Folder::recall(const Notice& notice, std::int64_t offset) {
  return notice.identity && window_.repeats(*notice.identity, offset, notice.time);
}

std::vector<Line> Folder::take_lines() {
  lines_by_hash_.clear();
  std::erase_if(lines_, [](const Line& line) { return line.tally.wins == 0; });
  return std::exchange(lines_, {});
}

std::optional<Money> Folder::estimate(const Win& win) const {
  const std::optional<Money> bid = Money::parse_cpm(win.cost);
  if (bid && *bid > Money{} && *bid <= rules_.price_max) return bid;
  const std::optional<Money> configured = prices_.highest(win.campaign, win.creative);
  return configured > Money{} ? configured : std::nullopt;
}

std::size_t Folder::line_of(const Win& win, std::uint64_t ids_hash, WallTime time) {
  const std::string_view campaign = bounded(win.campaign);
  const std::string_view creative = bounded(win.creative);
  const std::string_view exchange = bounded(win.exchange);
  const AdType type = ad_type_named(win.ad_type);
  const WallTime hour = std::chrono::floor<std::chrono::hours>(time);

  for (std::uint64_t hash = ids_hash + epoch_ms(hour) + static_cast<int>(type);; ++hash) {
    const auto [entry, is_new] = lines_by_hash_.try_emplace(hash, lines_.size());
    if (is_new) {
      lines_.push_back(
          {{std::string{campaign}, std::string{creative}, type, std::string{exchange}, hour}});
    }
    const LineKey& key = lines_[entry->second].key;
    if (key.hour == hour && key.type == type && key.campaign == campaign &&
        key.creative == creative && key.exchange == exchange) {
      return entry->second;
    }
  }
}

}  // namespace crosstalk::wins
