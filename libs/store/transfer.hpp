#pragma once

#include <string>
#include <vector>

#include "store/keyspace.hpp"

namespace crosstalk::store {

// One client's snapshot, made piece by piece while the keys go on changing. Each piece holds the
// values of that moment, so that an old one is unlikely to overwrite a newer write in the client.
class Transfer {
 public:
  explicit Transfer(const Keyspace& keys) : keys_{keys} {}

  std::string next_piece(WallTime now);
  bool finished() const { return finished_; }

  // The keys whose values did not fit the format.
  const std::vector<std::string>& left_out() const { return left_out_; }

 private:
  void append(std::string& piece, const Record& record);

  const Keyspace& keys_;
  std::size_t next_shard_ = 0;
  // Held back to the end, because a bidder keeps only the last 2,000 entries.
  std::vector<std::string> presence_keys_;
  std::vector<std::string> control_keys_;
  std::vector<std::string> left_out_;
  bool finished_ = false;
};

}  // namespace crosstalk::store
