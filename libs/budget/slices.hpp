#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "budget/book.hpp"

// Regions cannot see each other's bids, so each spends only from a slice of a shared limit, which
// it has reserved in the database. Slices never add up to more than the limit.
namespace crosstalk::budget {

// The platform's cap has no campaign, and a campaign's own limit no creative.
struct LimitKey {
  std::string campaign;
  std::string creative;  // With its kind, as in "banner 7".
  Span span = Span::total;

  auto operator<=>(const LimitKey&) const = default;
};

struct Slice {
  LimitKey key;
  std::string region;
  WallTime period;  // The start of its day or hour.
  Money up_to;      // The most that the region may have spent in that period.
  Money billed;     // What it had spent when it reserved that.
};

// This region's side of one limit.
struct Need {
  WallTime period;
  Duration period_length_max;
  Money limit;
  Money billed;
  Money billed_elsewhere;
  Money committed;  // With what is missing, in flight and held as a margin.
  double burn = 0;
};

class Slices {
 public:
  explicit Slices(std::string region = "") : region_{std::move(region)} {}

  // Notes the need, and gives the most that this region may have spent.
  Money claim(const LimitKey& key, const Need& need);
  // Hands back what it has not committed, unless it is claimed again.
  void give_up(const std::string& campaign);
  bool is_needed() const { return !needs_.empty(); }

  // What the database holds, of any region.
  void note_stored(const Slice& slice);
  // What to store, on condition that nothing was stored since. Lower slices apply at once.
  std::vector<Slice> propose();
  // Those that may now spend more or less. The platform's cap has an empty id.
  CampaignIds take_touched() { return std::exchange(touched_, {}); }

 private:
  struct Claim {
    Need need;
    Money proposed;
    bool is_given_up = false;
  };

  std::string region_;
  std::map<LimitKey, Claim> needs_;
  std::map<LimitKey, std::map<std::string, Slice>> stored_;  // By region.
  std::set<LimitKey> unsettled_;
  CampaignIds touched_;
};

}  // namespace crosstalk::budget
