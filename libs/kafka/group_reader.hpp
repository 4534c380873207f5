#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kafka/event.hpp"
#include "kafka/settings.hpp"
#include "loop/loop.hpp"

struct rd_kafka_consumer_group_metadata_s;

namespace crosstalk::kafka {

struct Partition {
  std::string topic;
  std::int32_t index = 0;

  friend auto operator<=>(const Partition&, const Partition&) = default;
};

// As of the last fetch, and negative before the first.
struct Extent {
  std::int64_t first = -1;
  std::int64_t end = -1;
};

// What a group keeps for a partition.
struct Bookmark {
  std::int64_t offset = -1;  // The next to read, or negative if there is none.
  std::string note;          // Text. Brokers take 4,096 bytes by default.
};
using Bookmarks = std::map<Partition, Bookmark>;

// Our place in a group at one moment. It lapses at the next rebalance.
using Membership = std::shared_ptr<const rd_kafka_consumer_group_metadata_s>;

// A member of a consumer group. The group says which partitions are ours, and none is read until
// read_from() names it. Nothing is committed unasked. Use it on the loop's thread.
class GroupReader {
 public:
  struct Listener {
    // Call poll() until it gives nothing: there is no further call before that.
    Task on_readable;
    // Called within poll(). After either, nothing is being read, and the last events are gone.
    std::function<void(const std::vector<Partition>&)> on_assigned;
    Task on_revoked;
    // Optional. Called within poll() before on_revoked, while the group still waits for us: the
    // last moment to commit. It must not throw. The destructor does not call it.
    Task on_revoking;
  };

  // `group` is the default for the property group.id. A topic that starts with ^ is a pattern.
  // Topics are found once they exist.
  GroupReader(Loop& loop, const Settings& settings, const std::string& group,
              const std::vector<std::string>& topics, Listener listener);
  ~GroupReader();

  // Reads exactly these partitions. A negative offset, or one that Kafka lacks, means the oldest.
  void read_from(const std::map<Partition, std::int64_t>& offsets);
  // An offset for read_from(): that many records before the end.
  static std::int64_t before_end(std::int64_t count);

  // Never waits. The events are valid until the next call.
  std::span<const Event> poll();
  // While paused, poll() gives no records, and must still be called to stay in the group. Reading
  // resumes after the last record given. A pause outlasts rebalances and read_from().
  void set_paused(bool paused);

  // False from when poll() learns that no broker can be reached, until one answers. Only then does
  // it block, for a moment.
  bool reaches_brokers() const;
  Extent extent(const std::string& topic, std::int32_t index) const;
  Membership membership() const;

  // Any thread may call these two. They block for a few seconds at most, and throw with the cause.
  Bookmarks committed(const std::vector<Partition>& partitions) const;
  void commit(const Bookmarks& bookmarks) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace crosstalk::kafka
