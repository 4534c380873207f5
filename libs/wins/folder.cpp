#include "wins/folder.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>
#include <limits>

#include "core/text.hpp"

namespace crosstalk::wins {
namespace {

// September 2001. Anything before it is zero, or seconds where milliseconds belong.
constexpr WallTime earliest_time = from_epoch_ms(1'000'000'000'000);
constexpr WallTime latest_time = from_epoch_ms(10'000'000'000'000);

bool is_plausible(WallTime time) { return time >= earliest_time && time < latest_time; }

std::string_view bounded(std::string_view id) { return id.size() <= id_size_max ? id : other_id; }

// A few fields as one run of bytes that no other fields give.
class Packed {
 public:
  Packed& number(std::int64_t value) {
    std::memcpy(&bytes_[size_], &value, sizeof value);
    size_ += sizeof value;
    return *this;
  }
  Packed& text(std::string_view value) {
    if (value.size() > id_size_max) {
      bytes_[size_++] = id_size_max + 1;
      const XXH128_hash_t hash = XXH3_128bits(value.data(), value.size());
      return number(static_cast<std::int64_t>(hash.low64))
          .number(static_cast<std::int64_t>(hash.high64));
    }
    bytes_[size_++] = static_cast<char>(value.size());
    size_ += value.copy(&bytes_[size_], value.size());
    return *this;
  }
  absl::string_view view() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, 5 * (id_size_max + 1)> bytes_;
  std::size_t size_ = 0;
};

Identity identity_of(const Win& win, std::optional<Money> price) {
  Packed packed;
  packed.text(win.exchange).text(win.request).text(win.campaign).text(win.creative);
  packed.number(price ? price->nanos() : std::numeric_limits<std::int64_t>::min());
  const XXH128_hash_t hash = XXH3_128bits(packed.view().data(), packed.view().size());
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

// What depends on the records alone, and so comes out the same in a replay.
struct Folder::Notice {
  std::optional<Money> price;
  std::optional<WallTime> time;
  bool repeat = false;
};

Folder::Folder(const Rules& rules, const Prices& prices)
    : rules_{rules}, prices_{prices}, window_{rules.repeat_window, rules.repeat_window_size_max} {}

void Folder::reset_window(const WindowStart& start) {
  window_ = {rules_.repeat_window, rules_.repeat_window_size_max, start};
}

void Folder::recall(const Record& record) {
  if (const Win* win = parser_.parse(record.value)) read(*win, record);
}

Outcome Folder::add(const Record& record, WallTime now) {
  const Win* win = parser_.parse(record.value);
  if (win == nullptr) return Outcome::malformed;
  if (win->campaign.empty()) return Outcome::no_campaign;
  const Notice notice = read(*win, record);
  if (notice.repeat) return Outcome::repeat;

  WallTime time = notice.time.value_or(record.time);
  if (!is_plausible(time) || time > now + clock_skew_max) time = now;

  if (notice.price && *notice.price >= Money{} && *notice.price <= rules_.price_max) {
    tally_of(*win, time) += {.spend = *notice.price, .wins = 1};
    return *notice.price == Money{} ? Outcome::booked_at_zero : Outcome::booked;
  }
  const std::optional<Money> charge = estimate(*win);
  if (!charge) return Outcome::no_price;
  tally_of(*win, time) += {*charge, 1, *charge, 1};
  return Outcome::estimated;
}

std::vector<Line> Folder::take_lines() {
  line_numbers_.clear();
  return std::exchange(lines_, {});
}

Folder::Notice Folder::read(const Win& win, const Record& record) {
  Notice notice{Money::parse_cpm(win.price), time_of(win, record)};
  // Without a request id, nothing shows that two wins are one.
  if (!win.request.empty() && !win.campaign.empty()) {
    notice.repeat = window_.repeats(identity_of(win, notice.price), record.offset, notice.time);
  }
  return notice;
}

std::optional<Money> Folder::estimate(const Win& win) const {
  const std::optional<Money> bid = Money::parse_cpm(win.cost);
  if (bid && *bid > Money{} && *bid <= rules_.price_max) return bid;
  const std::optional<Money> configured = prices_.highest(win.campaign, win.creative);
  return configured > Money{} ? configured : std::nullopt;
}

Tally& Folder::tally_of(const Win& win, WallTime time) {
  const std::string_view campaign = bounded(win.campaign);
  const std::string_view creative = bounded(win.creative);
  const std::string_view exchange = bounded(win.exchange);
  const AdType type = ad_type_named(win.ad_type);
  const WallTime hour = std::chrono::floor<std::chrono::hours>(time);

  Packed key;
  key.text(campaign).text(creative).text(exchange);
  key.number(epoch_ms(hour) + static_cast<int>(type));  // An hour's milliseconds are free.
  const auto [entry, is_new] = line_numbers_.try_emplace(key.view(), lines_.size());
  if (is_new) {
    lines_.push_back(
        {{std::string{campaign}, std::string{creative}, type, std::string{exchange}, hour}});
  }
  return lines_[entry->second].tally;
}

}  // namespace crosstalk::wins
