#include "fleet/holdings.hpp"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <utility>

namespace crosstalk::fleet {
namespace {

std::string receipt_key(const std::string& id) { return "campaign " + id; }

void keep_if(std::set<std::string>& ids, const std::string& id, bool belongs) {
  belongs ? void(ids.insert(id)) : void(ids.erase(id));
}

}  // namespace

std::size_t Backlog::size() const {
  return pauses.size() + adjustments.size() + adds.size() + removals.size() +
         urgent_removals.size();
}

Holdings::Holdings(const Plan& plan, Memory& memory, std::string section)
    : plan_{plan}, memory_{memory}, section_{std::move(section)} {
  for (const std::string& id : plan_.wanted_ids()) review(id);
}

void Holdings::adopt_listing(const std::vector<std::string>& listed) {
  const absl::flat_hash_set<std::string> loaded{listed.begin(), listed.end()};
  for (const std::string& id : ids()) {
    if (!loaded.contains(id)) remove(id);
  }
  for (const std::string& id : listed) {
    if (contains(id)) continue;
    put(id, Holding::from_receipt(memory_.get(section_, receipt_key(id)), plan_.wanted(id)));
  }
}

bool Holdings::matches_listing(const std::vector<std::string>& listed) const {
  return listed.size() == held_.size() &&
         std::ranges::all_of(listed, [this](const std::string& id) { return contains(id); });
}

void Holdings::adopt_lists(const std::vector<std::string>& names) {
  const std::set<std::string> lists{names.begin(), names.end()};
  if (std::exchange(lists_, lists) == lists) return;
  for (const std::string& id : std::set{with_blocklists_}) review(id);
}

std::optional<std::string> Holdings::missing_list(const std::string& id) const {
  const WantedPtr wanted = plan_.wanted(id);
  if (!wanted || !lists_) return std::nullopt;
  for (const std::string& list : wanted->blocklists) {
    if (!lists_->contains(list)) return list;
  }
  return std::nullopt;
}

void Holdings::put(const std::string& id, Holding holding) {
  memory_.set(section_, receipt_key(id), holding.receipt());
  held_[id] = std::move(holding);
  review(id);
}

void Holdings::change(const std::string& id, const std::function<void(Holding&)>& edit) {
  const auto found = held_.find(id);
  if (found == held_.end()) return;
  edit(found->second);
  if (has_receipt(id)) memory_.set(section_, receipt_key(id), found->second.receipt());
  review(id);
}

void Holdings::remove(const std::string& id) {
  held_.erase(id);
  memory_.set(section_, receipt_key(id), "");
  review(id);
}

void Holdings::review(const std::string& id) {
  const WantedPtr wanted = plan_.wanted(id);
  keep_if(with_blocklists_, id, wanted && !wanted->blocklists.empty());
  if (!needs_lists()) lists_.reset();  // Nobody asks meanwhile, so it would grow stale.

  const Difference needed = difference(id);
  const auto pauses = std::ranges::count(needed.prices, Money{}, &PriceChange::price);
  keep_if(backlog_.pauses, id, pauses > 0);
  keep_if(backlog_.adjustments, id,
          pauses < std::ssize(needed.prices) || !needed.checks.empty() || needed.weights);
  keep_if(backlog_.adds, id, needed.reload == Reload::add);
  keep_if(backlog_.removals, id, needed.reload == Reload::remove);
  keep_if(backlog_.urgent_removals, id, needed.reload == Reload::remove_now);
}

void Holdings::withdraw_receipt(const std::string& id) {
  if (has_receipt(id)) memory_.set(section_, receipt_key(id), blank_receipt);
}

bool Holdings::has_receipt(const std::string& id) const {
  const std::string& receipt = memory_.get(section_, receipt_key(id));
  return !receipt.empty() && receipt != blank_receipt;
}

bool Holdings::receipt_is_gone(const std::string& id) const {
  // While a new origin is unstored, the stored receipts are plainly another process's.
  if (!memory_.is_stored(section_, origin_key)) return true;
  return !has_receipt(id) && memory_.is_stored(section_, receipt_key(id));
}

std::vector<std::string> Holdings::ids() const {
  std::vector<std::string> all;
  all.reserve(held_.size());
  for (const auto& [id, holding] : held_) all.push_back(id);
  std::ranges::sort(all);
  return all;
}

Difference Holdings::difference(const std::string& id) const {
  const auto found = held_.find(id);
  const Holding* held = found == held_.end() ? nullptr : &found->second;
  const WantedPtr wanted = plan_.wanted(id);
  if (!wanted) return to_unload(id, held);
  Difference needed = compare(held, wanted.get());
  if (wanted->blocklists.empty()) return needed;
  if (lists_) return missing_list(id) ? to_unload(id, held) : needed;
  std::erase_if(needed.prices, [](const PriceChange& change) { return change.price != Money{}; });
  if (needed.reload == Reload::add) needed.reload = Reload::none;
  return needed;
}

// Deletes are slow, so even of an unknown version, the creatives that its rows name are paused.
Difference Holdings::to_unload(const std::string& id, const Holding* held) const {
  Difference needed = compare(held, nullptr);
  const campaign::Campaign* rows = plan_.find(id);
  if (held == nullptr || held->version || rows == nullptr) return needed;
  for (const campaign::Creative& creative : rows->creatives) {
    const auto quote = held->quotes.find(creative.id);
    if (quote == held->quotes.end() || !quote->second.is_zero())
      needed.prices.push_back({creative.id, Money{}});
  }
  return needed;
}

}  // namespace crosstalk::fleet
