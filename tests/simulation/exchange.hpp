#pragma once

#include <string>

#include "simulation/watchman.hpp"

namespace crosstalk::sim {

// Holds auctions among the bidders, and writes their bids and wins to Kafka. Notices come late, and
// some twice, without a price, or beside a record that is no win at all.
class Exchange {
 public:
  Exchange(const Premise& premise, const Site& site, Truth& truth, Watchman& watchman)
      : premise_{premise}, site_{site}, truth_{truth}, watchman_{watchman} {}

  void run_until(Instant end);
  bool is_settled() const { return now() > ends_at_ && unwritten_ == 0; }

 private:
  struct Win {
    std::string request;
    std::string campaign;
    std::string creative;
    Money bid;
    Money price;
  };

  void hold_auction();
  void notify(Win win);
  // Once Kafka is up, as a producer's queue does.
  void write(Duration delay, const Task& task);

  const Premise& premise_;
  const Site& site_;
  Truth& truth_;
  Watchman& watchman_;
  Instant ends_at_{};
  std::int64_t auctions_ = 0;
  std::int64_t unwritten_ = 0;
};

}  // namespace crosstalk::sim
