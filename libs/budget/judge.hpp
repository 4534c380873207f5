#pragma once

#include <absl/container/node_hash_map.h>

#include <string>
#include <vector>

#include "budget/book.hpp"
#include "budget/permit.hpp"

namespace crosstalk::budget {

Permit decide(const CampaignTerms& terms, const Book& book, const Periods& now);

// One manager's terms, and the permits that it was last given.
class Judge {
 public:
  void set(CampaignTerms terms);
  void remove(const std::string& campaign) { cases_.erase(campaign); }
  // Their spend has changed.
  void touch(const CampaignIds& campaigns);

  // Judges what may have changed, which after a new hour is everything, and gives the permits that
  // differ from the last ones. With `all`, it gives every permit.
  std::vector<Permit> review(const Book& book, WallTime now, bool all = false);

  template <typename Visit>
  void for_each_terms(Visit visit) const {
    for (const auto& [campaign, held] : cases_) visit(held.terms);
  }

 private:
  struct Case {
    CampaignTerms terms;
    Permit permit;
  };

  absl::node_hash_map<std::string, Case> cases_;
  CampaignIds due_;
  Periods reviewed_in_;
};

}  // namespace crosstalk::budget
