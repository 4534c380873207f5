#include "budget/book.hpp"

#include <algorithm>
#include <bit>

namespace crosstalk::budget {
namespace {

using wins::AdType;

AdType type_of(CreativeKind kind) {
  return kind == CreativeKind::banner ? AdType::banner : AdType::video;
}

auto octave_of(Money amount) { return std::bit_width(static_cast<std::uint64_t>(amount.nanos())); }

}  // namespace

template <typename Visit>
void Book::for_each_account(const std::string& campaign, Scope scope, Visit visit) const {
  for (const auto& [region, accounts] : regions_) {
    if (scope == Scope::own_region && &accounts != &own_) continue;
    if (const auto found = accounts.find(campaign); found != accounts.end()) visit(found->second);
  }
}

Book::Book(const Snapshot& stored, WallTime now, IdCaps caps, Zone zone)
    : caps_{caps}, zone_{std::move(zone)}, positions_{stored.positions} {
  for (const wins::CreativePrice& price : stored.prices) prices_.set(price);
  for (const Figure& figure : stored.figures) {
    own_[figure.campaign].add(figure, periods(now));
    own_sum_.add(figure.span, figure.start, figure.amount, periods(now));
    if (prices_.count(figure.campaign, figure.creative) == 0) {
      unknown_creatives_.emplace(figure.campaign, figure.creative);
    }
  }
  for (const RegionSpend& elsewhere : stored.elsewhere) replace(elsewhere, now);
  paces_ = {};  // All that was not spent just now.
  touched_ = {};
}

Periods Book::periods(WallTime now) const {
  if (now < periods_.hour || now >= periods_.hour_end) periods_ = Periods::at(now, zone_);
  return periods_;
}

wins::Position Book::position(const wins::Partition& partition) const {
  const auto found = positions_.find(partition);
  return found == positions_.end() ? wins::Position{} : found->second;
}

bool Book::take(const wins::Batch& batch, WallTime now) {
  if (batch.from != position(batch.partition)) return false;
  if (batch.partition.event == wins::Event::win) {
    for (const wins::Line& line : batch.lines) add(line, now);
    for (const wins::Gap& gap : batch.gaps) changes_.gaps.emplace_back(batch.partition, gap);
  } else {
    for (const wins::Line& line : batch.lines) add_counts(line, now);
  }
  if (batch.to != batch.from) {
    positions_[batch.partition] = batch.to;
    changes_.moves.try_emplace(batch.partition, batch.from).first->second.to = batch.to;
  }
  return true;
}

void Book::resume_counts(const std::map<wins::Partition, wins::Position>& stored) {
  const auto is_other = [](const auto& entry) { return entry.first.event != wins::Event::win; };
  changes_.drop_counts();
  std::erase_if(positions_, is_other);
  std::ranges::copy_if(stored, std::inserter(positions_, positions_.end()), is_other);
}

void Book::add_stored(const std::vector<wins::Line>& lines, WallTime now) {
  for (const wins::Line& line : lines) {
    add_own(line, periods(now));
    touched_.insert(line.key.campaign);
  }
}

void Book::replace(const RegionSpend& elsewhere, WallTime now) {
  const Periods periods = this->periods(now);
  Accounts fresh;
  for (const Figure& figure : elsewhere.figures) {
    fresh[figure.campaign].add(figure, periods);
    sum_elsewhere_.add(figure.span, figure.start, figure.amount, periods);
  }
  for (auto& [campaign, account] : fresh) {
    CampaignAccount& held = regions_[elsewhere.region][campaign];
    const Money growth = account.whole.spend(periods).total - held.whole.spend(periods).total;
    paces_[campaign].this_second += std::max(growth, Money{});
    sum_elsewhere_.subtract(held.whole, periods);
    held = std::move(account);
    touched_.insert(campaign);
  }
}

std::vector<wins::CreativePrice> Book::note_prices(const CampaignTerms& terms) {
  std::vector<wins::CreativePrice> news;
  for (const CreativeTerms& creative : terms.creatives) {
    wins::CreativePrice price{terms.id, creative.id, type_of(creative.kind),
                              creative.highest_price};
    if (std::max(terms.id.size(), creative.id.size()) > wins::id_size_max) continue;
    if (!prices_.set(price)) continue;
    unknown_creatives_.erase({terms.id, creative.id});
    changes_.prices.push_back(price);
    news.push_back(std::move(price));
  }
  return news;
}

Spend Book::spend(const std::string& campaign, const Periods& now, Scope scope) const {
  Spend sum;
  for_each_account(campaign, scope,
                   [&](const CampaignAccount& account) { sum += account.whole.spend(now); });
  return sum;
}

Spend Book::spend(const std::string& campaign, const CreativeTerms& creative, const Periods& now,
                  Scope scope) const {
  // A bidder derives a win's type from the creative's id, which a banner and a video can share.
  const bool shared = prices_.count(campaign, creative.id) > 1;
  Spend sum;
  for_each_account(campaign, scope, [&](const CampaignAccount& account) {
    for (const AdType type : {AdType::banner, AdType::video, AdType::unknown}) {
      if (type != type_of(creative.kind) && type != AdType::unknown && !shared) continue;
      const auto found = account.creatives.find({creative.id, type});
      if (found != account.creatives.end()) sum += found->second.spend(now);
    }
  });
  return sum;
}

Spend Book::platform_spend(const Periods& now, Scope scope) const {
  Spend sum = own_sum_.spend(now);
  if (scope == Scope::all_regions) sum += sum_elsewhere_.spend(now);
  return sum;
}

Spend Book::report(const SpendQuery& query, const Periods& now) const {
  Spend sum;
  const auto add_campaign = [&](const std::string& campaign, const CampaignAccount& accounts) {
    for (const auto& [key, account] : accounts.creatives) {
      const auto& [creative, filed_type] = key;
      if (!query.creative.empty() && creative != query.creative) continue;
      const AdType type =
          filed_type == AdType::unknown ? prices_.type_of(campaign, creative) : filed_type;
      if (!query.kind || type == type_of(*query.kind)) sum += account.spend(now);
    }
  };
  if (!query.campaign.empty()) {
    for_each_account(query.campaign, Scope::all_regions,
                     [&](const CampaignAccount& found) { add_campaign(query.campaign, found); });
    return sum;
  }
  for (const auto& [region, accounts] : regions_) {
    for (const auto& [campaign, account] : accounts) add_campaign(campaign, account);
  }
  return sum;
}

Money Book::pace(const std::string& campaign) const {
  const auto found = paces_.find(campaign);
  return found == paces_.end() ? Money{} : std::max(found->second.peak, found->second.this_second);
}

void Book::age_paces() {
  for (auto& [campaign, pace] : paces_) {
    const Money faded = Money::from_nanos(pace.peak.nanos() / 20 * 19);  // Halves in 14 s.
    // One win takes minutes to fade, and is not worth a new judgement in each second of them.
    if (pace.this_second > Money{} || octave_of(faded) != octave_of(pace.peak))
      touched_.insert(campaign);
    pace = {.peak = std::max(faded, pace.this_second)};
  }
  absl::erase_if(paces_, [](const auto& entry) { return entry.second.peak == Money{}; });
}

void Book::add_own(const wins::Line& line, const Periods& now) {
  own_[line.key.campaign].add(line, now);
  own_sum_.add(line.key.hour, line.tally.spend, now);
}

void Book::add(wins::Line line, WallTime time) {
  const Periods now = periods(time);
  cap_ids(line.key, now);
  add_own(line, now);
  // A backlog from hours ago says nothing about how fast money is going now.
  if (line.key.hour + 1h >= now.hour) {
    paces_[line.key.campaign].this_second += line.tally.spend;
    recent_.add(line, time);
  }
  touched_.insert(line.key.campaign);
  changes_.lines[std::move(line.key)] += line.tally;
}

void Book::add_counts(wins::Line line, WallTime time) {
  cap_ids(line.key, periods(time));
  // With the creative's type, they share the rows of their wins.
  line.key.type = prices_.type_of(line.key.campaign, line.key.creative);
  changes_.lines[std::move(line.key)] += line.tally;
}

void Book::cap_ids(wins::LineKey& key, const Periods& now) {
  if (prices_.count(key.campaign, key.creative) == 0) {
    if (unknown_creatives_.size() < caps_.unknown_creatives) {
      unknown_creatives_.emplace(key.campaign, key.creative);
    } else if (!unknown_creatives_.contains({key.campaign, key.creative})) {
      key.creative = wins::other_id;
      if (!prices_.knows(key.campaign) && !own_.contains(key.campaign)) {
        key.campaign = wins::other_id;
      }
    }
  }

  if (std::exchange(exchanges_pruned_at_, now.hour) != now.hour) {
    absl::erase_if(exchanges_, [&](const auto& entry) { return entry.second + 24h < now.hour; });
  }
  if (exchanges_.size() < caps_.exchanges || exchanges_.contains(key.exchange)) {
    exchanges_[key.exchange] = now.hour;
  } else {
    key.exchange = wins::other_id;
  }
}

}  // namespace crosstalk::budget
