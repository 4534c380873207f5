#include "fleet/campaign_list.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "protocol/context.hpp"

namespace crosstalk::fleet {
namespace {

constexpr Duration key_life = 5min;
constexpr Duration marker_life = 30s;
constexpr Duration repeat_period_loading = 1s;
constexpr Duration repeat_period_idle = 5s;
// Every bidder is sent the whole list, so changes to a small part of it are gathered.
constexpr Duration gathering_time = 250ms;
// And bidders that are at different stages of filling take turns, or it would hold every campaign.
constexpr std::size_t full_at = 100;

}  // namespace

CampaignList::CampaignList(Wire& wire) : wire_{wire}, marker_prefix_{wire.next_id() + ":marker:"} {}

bool CampaignList::accepts(const Wanted& version) const {
  const auto found = entries_.find(version.id());
  if (found == entries_.end()) return entries_.size() < full_at;
  return found->second.version->loads_like(version);
}

CampaignList::Revision CampaignList::add(const std::vector<WantedPtr>& versions) {
  for (const WantedPtr& version : versions) {
    Entry& entry = entries_[version->id()];
    if (entry.loads++ > 0) continue;
    entry.version = version;
    ++unpublished_adds_;
  }
  if (unpublished_adds_ == 0) return revision_;
  publish_at_ = std::min(publish_at_, published_at_ + gathering_time);
  return revision_ + 1;
}

void CampaignList::remove(const std::vector<WantedPtr>& versions) {
  for (const WantedPtr& version : versions) {
    if (--entries_.at(version->id()).loads == 0) entries_.erase(version->id());
  }
  pool_changed_ = true;
  publish_at_ = std::min(publish_at_, published_at_ + (entries_.empty() ? 0ms : gathering_time));
}

bool CampaignList::has_arrived(Revision revision, const std::vector<std::string>& pool) const {
  return std::ranges::any_of(pool, [&](std::string_view name) {
    return name.starts_with(marker_prefix_) &&
           parse_number<Revision>(name.substr(marker_prefix_.size())) >= revision;
  });
}

void CampaignList::set_bidders(std::vector<std::string> names) { bidders_ = std::move(names); }

void CampaignList::on_pool(std::string_view json) {
  if (!entries_.empty() && json.find(marker()) == std::string_view::npos) publish_pool();
}

void CampaignList::step(SteadyTime now) {
  if (now >= publish_at_ || 2 * unpublished_adds_ > entries_.size()) publish(now);
}

void CampaignList::publish(SteadyTime now) {
  if (std::exchange(unpublished_adds_, 0) > 0) ++revision_;
  published_at_ = now;
  std::vector<std::string> campaigns;
  campaigns.reserve(entries_.size());
  for (const auto& [id, entry] : entries_) campaigns.push_back(entry.version->json_to_load());
  wire_.set(protocol::campaigns_key, fmt::format("[{}]", fmt::join(campaigns, ",")), key_life);
  publish_at_ = now + (entries_.empty() ? repeat_period_idle : repeat_period_loading);

  // Bidders drop from the pool any name that is not a key.
  if (!entries_.empty()) wire_.set(marker(), R"("marker")", marker_life);
  if (std::exchange(pool_changed_, false) || !entries_.empty()) publish_pool();
}

void CampaignList::publish_pool() {
  std::vector<std::string> pool = bidders_;
  if (!entries_.empty()) pool.push_back(marker());
  std::ranges::transform(pool, pool.begin(), protocol::json_string);
  wire_.set(protocol::pool_key, fmt::format("[{}]", fmt::join(pool, ",")), key_life);
}

}  // namespace crosstalk::fleet
