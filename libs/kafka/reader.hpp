#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kafka/settings.hpp"
#include "loop/loop.hpp"

namespace crosstalk::kafka {

struct Event {
  std::int32_t partition = 0;
  std::int64_t offset = 0;
  bool is_end = false;  // No record: reading has reached the partition's end, at `offset`.
  WallTime time;        // Before 1970 if the record has none.
  std::string_view value;
};

// As of the last fetch, and negative before the first.
struct Extent {
  std::int64_t first = -1;
  std::int64_t end = -1;
};

// A member of a consumer group that keeps its positions elsewhere. The group says which partitions
// are ours, and none is read until read_from() names it. Use it on the loop's thread.
class Reader {
 public:
  struct Listener {
    // Call poll() until it gives nothing: there is no further call before that.
    Task on_readable;
    // Called within poll(). After either, nothing is being read.
    std::function<void(const std::vector<std::int32_t>& partitions)> on_assigned;
    Task on_revoked;
  };

  // `group` is the default for the property group.id.
  Reader(Loop& loop, const Settings& settings, const std::string& group, const std::string& topic,
         Listener listener);
  ~Reader();

  // Reads exactly these partitions. A negative offset, or one that Kafka lacks, means the oldest.
  void read_from(const std::map<std::int32_t, std::int64_t>& offsets);

  // An offset for read_from(): that many records before the end.
  static std::int64_t before_end(std::int64_t count);

  // Never waits. The events are valid until the next call.
  std::span<const Event> poll();

  Extent extent(std::int32_t partition) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace crosstalk::kafka
