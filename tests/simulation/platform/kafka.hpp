#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kafka/group_reader.hpp"
#include "simulation/platform/platform.hpp"

namespace crosstalk::sim {

// Stands in for kafka::GroupReader and kafka::Cluster. It keeps every record. A member hears of a
// rebalance late, so two can read one partition for a while.
class Kafka : public Current<Kafka> {
 public:
  struct Record {
    WallTime time;
    std::string value;
  };
  using Topic = std::vector<std::deque<Record>>;

  struct Cursor {
    std::int64_t offset = 0;
    bool has_told_end = false;
  };
  struct Member {
    Process& process;
    std::string group;
    std::string topic;
    kafka::GroupReader::Listener listener;
    std::optional<std::vector<kafka::Partition>> share;  // Nothing while it is out of the group.
    std::optional<Instant> hears_at;                     // Of a new share.
    bool is_assigned = false;
    bool is_being_woken = false;
    std::map<std::int32_t, Cursor> cursors;
    std::vector<kafka::Event> events;
  };

  Topic& topic(const std::string& name) { return topics_.try_emplace(name, 1).first->second; }
  void append(const std::string& topic_name, std::int32_t partition, std::string value);
  // Gives the partitions to the members that are alive and heard then.
  void rebalance_after(Duration delay);

  Member& join(Member member);
  void wake(Member& member, Duration delay);
  void poll(Member& member);
  bool is_reachable(const Machine& machine) const;

  Instant down_until{};

 private:
  void rebalance();

  std::map<std::string, Topic> topics_;
  std::deque<Member> members_;
};

}  // namespace crosstalk::sim
