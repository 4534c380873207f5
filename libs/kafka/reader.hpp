#pragma once

#include "kafka/group_reader.hpp"

namespace crosstalk::kafka {

// A GroupReader of one topic, whose partitions go by their index.
class Reader {
 public:
  struct Listener {
    Task on_readable;
    std::function<void(const std::vector<std::int32_t>& partitions)> on_assigned;
    Task on_revoked;
  };

  Reader(Loop& loop, const Settings& settings, const std::string& group, const std::string& topic,
         Listener listener);

  void read_from(const std::map<std::int32_t, std::int64_t>& offsets);
  static std::int64_t before_end(std::int64_t count) { return GroupReader::before_end(count); }
  std::span<const Event> poll() { return group_.poll(); }
  Extent extent(std::int32_t partition) const { return group_.extent(topic_, partition); }

 private:
  std::string topic_;
  GroupReader group_;
};

}  // namespace crosstalk::kafka
