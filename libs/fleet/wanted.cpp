#include "fleet/wanted.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

#include "campaign/blocklists.hpp"
#include "fleet/weights.hpp"

namespace crosstalk::fleet {
namespace {

using campaign::Creative;

std::uint64_t stable_hash(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

// A bidder makes no bid at all when it draws a creative that cannot bid.
std::string weights_of_running(const std::string& text, const Situation& situation) {
  Weights weights = parse_weights(text).value_or(Weights{});
  std::erase_if(weights, [&](const auto& entry) {
    return entry.second == 0 ||
           std::ranges::none_of(situation.campaign.creatives, [&](const Creative& creative) {
             return creative.id == entry.first &&
                    obstacles_to(creative, situation).effect == Effect::none;
           });
  });
  return to_text(weights);
}

campaign::Prices zeros_of(campaign::Prices prices) {
  for (std::optional<Money>& price : prices) {
    if (price) price = Money{};
  }
  return prices;
}

// The JSON can be megabytes long, and a pause does not change it.
std::uint64_t shape_of(const Wanted& wanted, const Wanted* before) {
  const campaign::Prices zeros = zeros_of(wanted.prices);
  if (before != nullptr && before->campaign == wanted.campaign &&
      zeros_of(before->prices) == zeros) {
    return before->shape;
  }
  return stable_hash(to_json(*wanted.campaign, zeros));
}

}  // namespace

std::string Wanted::json_to_load() const {
  campaign::Prices initial = prices;
  for (std::size_t index = 0; index < initial.size(); ++index) {
    if (initial[index] && !quotes.at(campaign->creatives[index].id).is_split())
      initial[index] = Money{};
  }
  return to_json(*campaign, initial);
}

bool Wanted::loads_like(const Wanted& other) const {
  return shape == other.shape && hash_of_split(quotes) == hash_of_split(other.quotes);
}

bool Wanted::includes(const Creative& creative) const {
  for (std::size_t index = 0; index < prices.size(); ++index) {
    const Creative& own = campaign->creatives[index];
    if (own.id == creative.id && own.kind == creative.kind) return prices[index].has_value();
  }
  return false;
}

bool Wanted::leaves_out_deals() const {
  return std::ranges::any_of(campaign->creatives, [this](const Creative& creative) {
    return creative.has_deals && !includes(creative);
  });
}

bool Wanted::bids_once_loaded() const {
  return std::ranges::any_of(campaign->creatives, [this](const Creative& creative) {
    return includes(creative) && (creative.has_deals || quotes.at(creative.id).is_split());
  });
}

WantedPtr want(const std::shared_ptr<const campaign::Campaign>& campaign,
               const Situation& situation, const std::optional<std::string>& weights,
               const Past& past) {
  const Effect overall = obstacles_to(situation).effect;
  if (overall == Effect::unload) return nullptr;

  Wanted wanted{
      .campaign = campaign,
      .weights = weights ? std::optional{weights_of_running(*weights, situation)} : std::nullopt,
      .may_spend = overall == Effect::none};
  for (const Creative& creative : campaign->creatives) {
    const Effect effect = std::max(overall, obstacles_to(creative, situation).effect);
    // A deal has a price of its own, so nothing short of removal stops its bids.
    if (effect == Effect::unload || (effect != Effect::none && creative.has_deals)) {
      wanted.prices.emplace_back();
      continue;
    }
    const Money price = effect == Effect::none ? creative.price : Money{};
    wanted.prices.emplace_back(price);
    Quote& quote = wanted.quotes.try_emplace(creative.id, Quote{price, price}).first->second;
    (creative.kind == CreativeKind::banner ? quote.banner : quote.video) = price;
    if (past.is_in_bursts) quote.banner = quote.video = std::min(quote.banner, quote.video);
  }
  if (wanted.quotes.empty()) return nullptr;
  wanted.shape = shape_of(wanted, past.wanted);
  wanted.blocklists = past.wanted != nullptr && past.wanted->campaign == campaign
                          ? past.wanted->blocklists
                          : campaign::blocklists_of(*campaign);
  // Loaded without its deals, it would only have to be loaded again to resume.
  wanted.worth_loading =
      wanted.may_spend || (overall == Effect::pause && !wanted.leaves_out_deals());
  return std::make_shared<const Wanted>(std::move(wanted));
}

std::uint64_t hash_of_split(const Quotes& quotes) {
  std::string text;
  for (const auto& [id, quote] : quotes) {
    if (quote.is_split())
      text += fmt::format("{} {} {} ", id, quote.banner.nanos(), quote.video.nanos());
  }
  return text.empty() ? 0 : stable_hash(text);
}

}  // namespace crosstalk::fleet
