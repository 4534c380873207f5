#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "kafka/group_reader.hpp"
#include "logger/settings.hpp"

namespace crosstalk::logger {

// One output's own reading of Kafka, so that each goes at its own pace. Use it on the loop's
// thread.
class Feed {
 public:
  struct Listener {
    Task on_readable;
    std::function<void(const Record&)> on_record;
    Task on_revoking;  // The last moment to flush. It must not throw.
  };

  // Without a `store`, the consumer group keeps the positions.
  Feed(Loop& loop, const Settings& settings, const std::vector<std::string>& topics,
       PositionStore* store, Tally& tally, Listener listener);

  // Passes on some records. False if there is nothing more until on_readable.
  bool read();
  // Stores how far it has read. The output must have been flushed.
  void commit();
  // It gives no records while held, but stays in the group.
  void hold(bool held);
  void report();

 private:
  void load();
  void seek();
  // False if the rest of these events are to be ignored.
  bool follow(const kafka::Event& event, std::string_view topic, log_lines::Cursor& cursor,
              WallTime now);
  // Puts back the group's offsets that are gone, and tells if there were any.
  bool restore_bookmarks(const log_lines::Moves& moves);
  void on_stored();

  PositionStore* store_;
  Tally& tally_;
  Listener listener_;
  bool values_are_fields_;
  std::vector<kafka::Partition> assigned_;
  std::map<log_lines::Partition, log_lines::Cursor> cursors_;
  std::set<log_lines::Partition> made_anew_;  // Since the positions were stored.
  bool load_due_ = false;
  bool seek_due_ = false;
  bool held_ = false;
  bool reaches_brokers_ = true;
  SteadyTime probe_due_;
  std::string escaped_;
  kafka::GroupReader reader_;
};

}  // namespace crosstalk::logger
