#pragma once

#include <string>
#include <vector>

#include "budget/account.hpp"
#include "campaign/campaign.hpp"

namespace crosstalk::sim {

struct Limit {
  std::string campaign;
  std::string creative;  // Empty: the whole campaign's.
  budget::Span span = budget::Span::total;
  Money amount;
};

// A site and its market, drawn from the seed. Budgets last seconds, so that a short run lands on
// them, and often begin anew at a midnight within the run.
struct Premise {
  WallTime start;
  Duration zone_offset{};
  Duration faults_last{};

  int controllers = 1;
  int managers = 1;
  int consumers = 1;
  int bidders = 1;
  int partitions = 1;
  bool predicts = false;
  bool has_aggregator = false;
  bool lacks_room = false;  // For rows that wait for MySQL, so wins often wait in Kafka.

  Duration auction_period{};  // The mean.
  Duration notice_delay_max{};
  std::vector<campaign::Campaign> campaigns;  // Without their limits.
  std::vector<Limit> limits;                  // At most one for each campaign.

  static Premise draw();
  // Of the period of that span that holds the time.
  WallTime start_of(budget::Span span, WallTime time) const;
};

}  // namespace crosstalk::sim
