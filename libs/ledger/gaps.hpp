#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "mysql/connection.hpp"
#include "wins/batch.hpp"

// A gap is open until an operator accepts it. Call these within a transaction.
namespace crosstalk::ledger {

using Gaps = std::vector<std::pair<wins::Partition, wins::Gap>>;

void write_gaps(mysql::Connection& connection, const std::string& region, const Gaps& gaps);
bool has_open_gap(mysql::Connection& connection, const std::string& region, wins::Event event);

// Whether spend is known to be missing, as a controller follows it.
class GapState {
 public:
  bool is_open() const { return unstored_ > 0 || is_stored_open_; }

  void note(std::size_t count) { unstored_ += count; }
  // After a transaction that stored `count` of them and then asked has_open_gap().
  void note_stored(std::size_t count, bool is_open) {
    unstored_ -= count;
    is_stored_open_ = is_open;
  }

 private:
  std::size_t unstored_ = 0;
  bool is_stored_open_ = false;
};

}  // namespace crosstalk::ledger
