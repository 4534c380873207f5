#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "job.hpp"
#include "kafka/group_reader.hpp"
#include "loop/loop.hpp"

namespace crosstalk::aggregator {

// A job's blocking calls to Kafka, in order, on a thread of their own. Callbacks run on the loop,
// and are given the cause of a failure, or nothing.
class Results {
 public:
  using Done = std::function<void(const std::string& failure)>;

  Results(Loop& loop, const Job& job) : loop_{loop}, job_{job} {}

  void create_topics(Done done);
  // `bookmarks` is filled before `done` runs.
  void recall(const kafka::GroupReader& reader, std::vector<kafka::Partition> partitions,
              std::shared_ptr<kafka::Bookmarks> bookmarks, Done done);
  // All of it or none. None if the reader's membership has lapsed, or if the group has lost the
  // bookmark of a partition that is `marked`.
  void store(const kafka::GroupReader& reader, std::vector<windows::Window> closed,
             kafka::Bookmarks bookmarks, std::vector<kafka::Partition> marked, Done done);

 private:
  void attempt(Task work, Done done);

  Loop& loop_;
  const Job& job_;
  std::optional<kafka::Transactions> writer_;  // The worker's. Made when first needed.
  Worker worker_;
};

}  // namespace crosstalk::aggregator
