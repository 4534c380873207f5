#include "fleet/loader.hpp"

#include <algorithm>
#include <utility>

namespace crosstalk::fleet {
namespace {

using protocol::Response;
using protocol::Verb;

// A list add takes half as long per campaign as single adds, but halts the bidder throughout, and
// no removal can be sent until it ends. So lists are for filling a new bidder, before any deals.
constexpr std::size_t list_length_usual = 50;
// Lists are checked by a listing of all that the bidder holds, so both they and the stretch between
// two listings grow with that.
constexpr std::size_t held_per_listed = 8;
constexpr std::size_t list_bytes_max = 512 << 10;

constexpr Duration barrier_patience = 10s;
constexpr Duration marker_patience = 1s;
constexpr Duration marker_poll_period = 40ms;
constexpr Duration add_patience = 9s;
constexpr Duration add_patience_per_campaign = 2s;
constexpr Duration removal_patience = 5s;
constexpr Duration add_overdue_after = 3s;  // Twice what a stock bidder takes.
constexpr Duration stop_period = 1s;

// Failures are remembered per version, so that an edit is tried at once.
std::string retry_key(const Wanted& version) {
  return version.id() + ' ' + std::to_string(version.shape);
}

// One of an unknown version is urgent in case it has deals, but its rows tell if that is likely.
const std::string& most_urgent(const std::set<std::string>& campaigns, const Plan& plan) {
  const auto found = std::ranges::find_if(campaigns, [&](const std::string& id) {
    const campaign::Campaign* rows = plan.find(id);
    return rows == nullptr || std::ranges::any_of(rows->creatives, &campaign::Creative::has_deals);
  });
  return found == campaigns.end() ? *campaigns.begin() : *found;
}

}  // namespace

void Loader::step(SteadyTime now) {
  now_ = now;
  if (commanded_) return watch_add(now);
  const auto& urgent = parts_.holdings.backlog().urgent_removals;
  if (!urgent.empty()) {
    drop_load();
    const std::string campaign = most_urgent(urgent, parts_.plan);
    if (!awaits_pause(campaign)) send_removal(campaign, now);
    return;
  }
  if (load_) step_load(now);
}

void Loader::begin(SteadyTime now) {
  if (is_busy()) return;
  is_filling_ |= parts_.holdings.empty();
  std::vector<WantedPtr> versions = choose_adds(now);
  if (versions.empty()) {
    is_filling_ &= !parts_.holdings.backlog().adds.empty();
    const auto& removals = parts_.holdings.backlog().removals;
    if (!removals.empty() && !awaits_pause(*removals.begin())) send_removal(*removals.begin(), now);
    return;
  }
  is_filling_ &= !versions.front()->bids_once_loaded() && !has_failed(versions.front()->id());
  for (const WantedPtr& version : versions) parts_.holdings.withdraw_receipt(version->id());
  const CampaignList::Revision revision = parts_.list.add(versions);
  load_ = Load{std::move(versions), revision, now + barrier_patience, now};
}

void Loader::withdraw() {
  if (!commanded_) drop_load();
}

bool Loader::has_failed(const std::string& campaign) const {
  const WantedPtr version = parts_.plan.wanted(campaign);
  return version && retries_.has_failed(retry_key(*version));
}

std::vector<WantedPtr> Loader::choose_adds(SteadyTime now) const {
  std::vector<WantedPtr> chosen;
  WantedPtr first;
  std::size_t bytes = 0;
  const std::size_t length_max =
      std::max(list_length_usual, parts_.holdings.size() / held_per_listed);
  for (const std::string& campaign : parts_.holdings.backlog().adds) {
    WantedPtr version = parts_.plan.wanted(campaign);
    if (!parts_.list.accepts(*version)) break;
    if (!retries_.is_due(retry_key(*version), now)) continue;
    if (!is_filling_) return {version};
    if (!first) first = version;
    // One that has failed could spoil a whole list, and nothing could stop one that bids from it.
    if (retries_.has_failed(retry_key(*version)) || version->bids_once_loaded() ||
        parts_.holdings.contains(campaign))
      continue;
    bytes += version->json_to_load().size();
    chosen.push_back(std::move(version));
    if (chosen.size() == length_max || bytes >= list_bytes_max) break;
  }
  if (chosen.empty() && first) chosen.push_back(first);
  return chosen;
}

// What is removed or replaced bids for one more second, at prices that can no longer be changed.
bool Loader::awaits_pause(const std::string& campaign) const {
  return parts_.holdings.backlog().pauses.contains(campaign);
}

bool Loader::load_is_still_wanted() const {
  return std::ranges::all_of(load_->versions, [this](const WantedPtr& version) {
    return parts_.holdings.backlog().adds.contains(version->id()) &&
           parts_.plan.wanted(version->id())->loads_like(*version);
  });
}

void Loader::step_load(SteadyTime now) {
  if (now >= load_->give_up_at) {
    for (const WantedPtr& version : load_->versions) {
      if (!load_->list_arrived) retries_.failed(retry_key(*version), now);
    }
    return drop_load();
  }
  if (!load_is_still_wanted()) return drop_load();
  if (!load_->list_arrived) return ask_for_marker(now);
  const auto ready = [this](const WantedPtr& version) {
    return parts_.holdings.receipt_is_gone(version->id()) && !awaits_pause(version->id());
  };
  if (std::ranges::all_of(load_->versions, ready)) send_add(now);
}

void Loader::ask_for_marker(SteadyTime now) {
  if (load_->asking || now < load_->ask_at || parts_.list.published() < load_->revision) return;
  load_->asking = true;
  load_->ask_at = now + marker_poll_period;
  parts_.requests.ask({.verb = Verb::list_members}, now + marker_patience,
                      [this, revision = load_->revision](const Response* answer) {
                        if (!load_ || load_->revision != revision) return;
                        load_->asking = false;
                        load_->list_arrived = answer != nullptr &&
                                              parts_.list.has_arrived(revision, answer->listed());
                      });
}

void Loader::send_add(SteadyTime now) {
  std::string ids;
  for (const WantedPtr& version : load_->versions) {
    ids += (ids.empty() ? "" : ",") + version->id();
    parts_.tuner.begin_reload(version->id());
  }
  const auto count = std::ssize(load_->versions);
  commanded_ = true;
  load_->ask_at = now + add_overdue_after;
  parts_.requests.ask(
      {.verb = count == 1 ? Verb::add_campaign : Verb::add_campaigns, .target = ids},
      now + add_patience + count * add_patience_per_campaign,
      [this](const Response* answer) { finish_add(answer); }, [this] { on_done_(false); });
}

// If the answer is lost, no delete can be sent for many seconds, and no price for what was loaded.
void Loader::watch_add(SteadyTime now) {
  if (!load_ || now < load_->ask_at) return;
  const auto may_overspend = [this](const WantedPtr& version) {
    const WantedPtr wanted = parts_.plan.wanted(version->id());
    return version->bids_once_loaded() &&
           (!wanted || !wanted->may_spend || !wanted->loads_like(*version));
  };
  if (parts_.holdings.backlog().urgent_removals.empty() &&
      std::ranges::none_of(load_->versions, may_overspend))
    return;
  load_->ask_at = now + stop_period;
  parts_.requests.tell(Verb::stop_bidder);
}

void Loader::finish_add(const Response* answer) {
  const bool loaded = answer != nullptr && answer->ok;
  const std::size_t count = load_->versions.size();
  for (const WantedPtr& version : load_->versions) {
    Holding holding = loaded ? Holding::added(version) : Holding{.suspect = true};
    if (parts_.tuner.end_reload(version->id())) holding.quotes.clear();
    parts_.holdings.put(version->id(), std::move(holding));
    loaded ? retries_.forget(retry_key(*version)) : retries_.failed(retry_key(*version), now_);
  }
  drop_load();
  commanded_ = false;
  on_done_(loaded && !is_listing_due(count));
}

// A list add says "ok" even for campaigns that it skipped.
bool Loader::is_listing_due(std::size_t added) {
  if (added > 1) unchecked_adds_ += added;
  const bool can_wait = is_filling_ && !parts_.holdings.backlog().adds.empty() &&
                        unchecked_adds_ < parts_.holdings.size() / held_per_listed;
  return !can_wait && std::exchange(unchecked_adds_, 0) > 0;
}

void Loader::send_removal(const std::string& campaign, SteadyTime now) {
  commanded_ = true;
  parts_.tuner.begin_reload(campaign);
  parts_.requests.ask(
      {.verb = Verb::delete_campaign, .name = "DeleteCampaign", .target = campaign},
      now + removal_patience,
      [this, campaign](const Response* answer) {
        commanded_ = false;
        parts_.tuner.end_reload(campaign);
        if (answer != nullptr) parts_.holdings.remove(campaign);
        on_done_(answer != nullptr && answer->ok);
      },
      [this] { on_done_(false); });
}

void Loader::drop_load() {
  if (load_) parts_.list.remove(load_->versions);
  load_.reset();
}

}  // namespace crosstalk::fleet
