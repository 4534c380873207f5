#include "fleet/holding.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace crosstalk::fleet {
namespace {

std::optional<Quote> quote_of(const Quotes& quotes, const std::string& creative) {
  const auto found = quotes.find(creative);
  return found == quotes.end() ? std::nullopt : std::optional{found->second};
}

Quotes split_only(Quotes quotes) {
  std::erase_if(quotes, [](const auto& entry) { return !entry.second.is_split(); });
  return quotes;
}

bool may_bid_whatever_its_prices(const Holding& held, const Wanted* wanted) {
  if (!held.version) return wanted == nullptr || !wanted->may_spend || wanted->leaves_out_deals();
  return std::ranges::any_of(held.version->campaign->creatives, [&](const auto& creative) {
    return creative.has_deals && held.version->includes(creative) &&
           (wanted == nullptr || !wanted->includes(creative) || !wanted->may_spend);
  });
}

// What to set while an add is awaited: never a resume, which would run the old targeting. What
// another kind of manager loaded runs on, so that moving over interrupts nothing.
std::optional<Money> price_until_add(const std::optional<Quote>& held, const Quote& wanted,
                                     bool foreign) {
  if (!held) return foreign && !wanted.is_split() ? wanted.banner : Money{};
  if (held->is_zero()) return std::nullopt;
  if (!wanted.is_split() && !held->is_split()) return wanted.banner;
  const bool within = held->banner <= wanted.banner && held->video <= wanted.video;
  return within ? std::nullopt : std::optional{Money{}};
}

}  // namespace

Holding Holding::added(const WantedPtr& version) {
  Holding holding{.version = version, .quotes = version->quotes, .weights = ""};
  for (auto& [creative, quote] : holding.quotes) {
    if (!quote.is_split()) quote = {};
  }
  return holding;
}

std::string Holding::receipt() const {
  if (!version) return foreign ? "" : blank_receipt;
  return fmt::format("{:016x} {:x}", version->shape, hash_of_split(quotes));
}

Holding Holding::from_receipt(const std::string& receipt, const WantedPtr& wanted) {
  if (!wanted || receipt.empty()) return {.foreign = receipt.empty()};
  Holding holding{.version = wanted, .quotes = split_only(wanted->quotes)};
  const std::string expected = holding.receipt();
  for (const auto& [creative, quote] : holding.quotes) holding.unchecked.insert(creative);
  if (receipt == expected) return holding;
  return receipt.starts_with(expected.substr(0, expected.find(' '))) ? Holding{.version = wanted}
                                                                     : Holding{};
}

Difference compare(const Holding* held, const Wanted* wanted) {
  const bool loadable = wanted != nullptr && wanted->worth_loading;
  if (held == nullptr) return {.reload = loadable ? Reload::add : Reload::none};

  Difference difference{.checks = held->unchecked};
  const bool current = wanted != nullptr && held->version && held->version->shape == wanted->shape;
  bool needs_add = !current;
  static const Quotes none;
  const Quotes& targets = wanted == nullptr || held->suspect ? none : wanted->quotes;
  // Of an unknown version, the wanted creatives are the best guess at those it has.
  const Quotes& loaded = held->version       ? held->version->quotes
                         : wanted == nullptr ? none
                                             : wanted->quotes;
  for (const auto& [creative, unused] : loaded) {
    const Quote target = quote_of(targets, creative).value_or(Quote{});
    const std::optional<Quote> confirmed = quote_of(held->quotes, creative);
    if (confirmed == target) continue;
    needs_add |= target.is_split();
    const auto price = current && !target.is_split()
                           ? target.banner
                           : price_until_add(confirmed, target, held->foreign);
    if (price) difference.prices.push_back({creative, *price});
  }

  if (may_bid_whatever_its_prices(*held, wanted)) {
    difference.reload = Reload::remove_now;
  } else if (needs_add) {
    difference.reload = loadable ? Reload::add : Reload::remove;
  } else if (wanted->weights && held->weights != wanted->weights) {
    difference.weights = wanted->weights;
  }
  return difference;
}

}  // namespace crosstalk::fleet
