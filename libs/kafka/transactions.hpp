#pragma once

#include <memory>
#include <string>

#include "kafka/group_reader.hpp"
#include "kafka/record.hpp"

namespace crosstalk::kafka {

// Stores records together with a reader's bookmarks, or neither. Each call blocks for a few seconds
// at most, and throws with the cause. After that, make another and read the bookmarks again.
class Transactions {
 public:
  // `id` must be this writer's alone.
  Transactions(const Settings& settings, const std::string& id);
  ~Transactions();  // Aborts what is not committed.

  void write(const std::string& topic, const Record& record);
  // Fails if the membership has lapsed, since another member may have these partitions now.
  void commit(const Membership& member, const Bookmarks& bookmarks);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace crosstalk::kafka
