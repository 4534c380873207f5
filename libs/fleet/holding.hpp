#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "fleet/wanted.hpp"

namespace crosstalk::fleet {

// What one bidder has confirmed of one loaded campaign.
struct Holding {
  WantedPtr version;  // What it was loaded from, or null if that is not known.
  Quotes quotes;      // Only those that are known.
  // Creatives whose quote only a receipt vouches for. A pause does not wait for its receipt to be
  // stored, so a crash can leave one behind that is out of date.
  std::set<std::string> unchecked;
  std::optional<std::string> weights;
  bool foreign = false;  // Another kind of manager loaded it.
  bool suspect = false;  // An add failed, so it may be half loaded.

  // Just after the add of `version`.
  static Holding added(const WantedPtr& version);

  // What is worth keeping across a restart of the manager: all that only an add can set.
  std::string receipt() const;
  static Holding from_receipt(const std::string& receipt, const WantedPtr& wanted);
};

// The receipt of a campaign that is ours, but of no known version.
inline constexpr const char* blank_receipt = "-";

struct PriceChange {
  std::string creative;
  Money price;

  bool operator==(const PriceChange&) const = default;
};

enum class Reload {
  none,
  add,
  remove,
  remove_now,  // No price stops it, so this cannot wait for its turn.
};

// The commands that lead from what a bidder holds to what it should.
struct Difference {
  std::vector<PriceChange> prices;
  std::set<std::string> checks;
  std::optional<std::string> weights;
  Reload reload = Reload::none;
};

// Either may be null: not loaded, not wanted.
Difference compare(const Holding* held, const Wanted* wanted);

}  // namespace crosstalk::fleet
