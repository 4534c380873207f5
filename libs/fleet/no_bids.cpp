#include "fleet/no_bids.hpp"

#include <simdjson.h>

#include <algorithm>

#include "core/text.hpp"

namespace crosstalk::fleet {
namespace {

constexpr Duration memory = 15min;
// Reasons can quote bid requests, so outsiders decide how many kinds there are.
constexpr std::size_t reasons_max = 100'000;
constexpr std::size_t reasons_per_campaign_max = 100;
constexpr std::size_t text_size_max = 200;
constexpr std::int64_t count_max = 1'000'000'000;

}  // namespace

int NoBids::add(std::string_view record, WallTime now) {
  int left_out = 0;
  for (const std::string_view line : split(record, '\n')) {
    if (!trim(line).empty() && !add_line(line, now)) ++left_out;
  }
  return left_out;
}

bool NoBids::add_line(std::string_view line, WallTime now) {
  static thread_local simdjson::dom::parser parser;
  std::string campaign;
  NoBid news;
  try {
    const simdjson::dom::object object = parser.parse(line.data(), line.size());
    const auto text = [&](const char* name) {
      return std::string{std::string_view{object[name]}.substr(0, text_size_max)};
    };
    campaign = text("campaign");
    news = {text("creative"), text("exchange"), text("reason"),
            std::clamp<std::int64_t>(object["reasoncount"], 0, count_max),
            std::min(now, from_epoch_ms(object["timestamp"]))};
  } catch (const simdjson::simdjson_error&) {
    return false;
  }
  if (news.last_seen < now - memory) return true;
  if (size_ >= reasons_max && !by_campaign_.contains(campaign)) return false;

  std::vector<NoBid>& known = by_campaign_[campaign];
  const auto same = std::ranges::find_if(known, [&](const NoBid& old) {
    return old.creative == news.creative && old.exchange == news.exchange &&
           old.reason == news.reason;
  });
  if (same != known.end()) {
    same->count += news.count;
    same->last_seen = std::max(same->last_seen, news.last_seen);
    return true;
  }
  if (size_ >= reasons_max || known.size() >= reasons_per_campaign_max) return false;
  known.push_back(std::move(news));
  ++size_;
  return true;
}

void NoBids::forget_old(WallTime now) {
  for (auto& [campaign, known] : by_campaign_) {
    size_ -= std::erase_if(known, [now](const NoBid& old) { return old.last_seen < now - memory; });
  }
  std::erase_if(by_campaign_, [](const auto& entry) { return entry.second.empty(); });
}

std::vector<NoBid> NoBids::of(const std::string& campaign) const {
  const auto found = by_campaign_.find(campaign);
  std::vector<NoBid> reasons = found == by_campaign_.end() ? std::vector<NoBid>{} : found->second;
  std::ranges::sort(reasons, std::greater{}, &NoBid::count);
  return reasons;
}

}  // namespace crosstalk::fleet
