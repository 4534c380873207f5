#include "simulation/platform/kafka.hpp"

#include <algorithm>

#include "kafka/cluster.hpp"

namespace crosstalk::sim {

void Kafka::append(const std::string& topic_name, std::int32_t partition, std::string value) {
  topic(topic_name).at(partition).push_back({platform().true_wall(), std::move(value)});
  for (Member& member : members_) {
    if (member.topic == topic_name && member.cursors.contains(partition)) {
      wake(member, between(1ms, 30ms));
    }
  }
}

void Kafka::rebalance_after(Duration delay) {
  platform().after(delay, [this] { rebalance(); });
}

void Kafka::rebalance() {
  std::map<std::string, std::vector<Member*>> groups;
  for (Member& member : members_) {
    const Machine& machine = member.process.machine;
    if (member.process.is_alive && now() >= machine.frozen_until &&
        machine.weather_at(now()) != Weather::cut) {
      groups[member.group].push_back(&member);
    } else {
      member.share.reset();
    }
  }
  for (const auto& [name, members] : groups) {
    for (std::size_t rank = 0; rank < members.size(); ++rank) {
      Member& member = *members[rank];
      std::vector<kafka::Partition> share;
      for (std::size_t index = rank; index < topic(member.topic).size(); index += members.size()) {
        share.push_back({member.topic, static_cast<std::int32_t>(index)});
      }
      if (std::exchange(member.share, share) == share) continue;
      const Duration delay = spread(1ms, 200ms);
      member.hears_at = now() + delay;
      platform().at(*member.hears_at, member.process, member.listener.on_readable);
    }
  }
}

Kafka::Member& Kafka::join(Member member) {
  rebalance_after(spread(1ms, 200ms));
  return members_.emplace_back(std::move(member));
}

void Kafka::wake(Member& member, Duration delay) {
  if (std::exchange(member.is_being_woken, true)) return;
  platform().at(now() + delay, member.process, [&member] {
    member.is_being_woken = false;
    member.listener.on_readable();
  });
}

void Kafka::poll(Member& member) {
  member.events.clear();
  if (!is_reachable(member.process.machine)) return;
  if (member.share && member.hears_at && now() >= *member.hears_at) {
    member.hears_at.reset();
    member.cursors.clear();
    if (std::exchange(member.is_assigned, true)) {
      reached("rebalances");
      member.listener.on_revoked();
    }
    member.listener.on_assigned(*member.share);
  }
  const Topic& partitions = topic(member.topic);
  for (auto& [index, cursor] : member.cursors) {
    const std::deque<Record>& records = partitions.at(index);
    if (cursor.offset == std::ssize(records) && !std::exchange(cursor.has_told_end, true)) {
      member.events.push_back({index, cursor.offset, true});
    }
    for (auto left = between(1, 40); left > 0 && cursor.offset < std::ssize(records); --left) {
      const Record& record = records[cursor.offset];
      member.events.push_back({index, cursor.offset++, false, record.time, record.value});
      cursor.has_told_end = false;
    }
  }
}

bool Kafka::is_reachable(const Machine& machine) const {
  return now() >= down_until && machine.weather_at(now()) != Weather::cut;
}

}  // namespace crosstalk::sim

namespace crosstalk::kafka {
namespace {

using sim::Kafka;

Kafka::Topic& ask_for(const std::string& topic) {
  if (!Kafka::get().is_reachable(sim::platform().current().machine)) {
    throw std::runtime_error{"no broker answers"};
  }
  return Kafka::get().topic(topic);
}

}  // namespace

struct GroupReader::State {
  Kafka::Member& member;
};

GroupReader::GroupReader(Loop& /*loop*/, const Settings& settings, const std::string& group,
                         const std::vector<std::string>& topics, Listener listener) {
  const auto own = settings.properties.find("group.id");
  state_ = std::make_unique<State>(Kafka::get().join(
      {sim::platform().current(), own == settings.properties.end() ? group : own->second,
       topics.front(), std::move(listener)}));
}

GroupReader::~GroupReader() = default;

std::int64_t GroupReader::before_end(std::int64_t count) { return -1000 - count; }

void GroupReader::read_from(const std::map<Partition, std::int64_t>& offsets) {
  state_->member.cursors.clear();
  for (const auto& [partition, offset] : offsets) {
    const std::int64_t end = extent(partition.topic, partition.index).end;
    const std::int64_t start = offset <= before_end(0) ? end + offset - before_end(0) : offset;
    state_->member.cursors[partition.index] = {start < 0 || start > end ? 0 : start};
  }
  Kafka::get().wake(state_->member, sim::between(1ms, 30ms));
}

std::span<const Event> GroupReader::poll() {
  Kafka::get().poll(state_->member);
  return state_->member.events;
}

Extent GroupReader::extent(const std::string& topic, std::int32_t index) const {
  return {0, std::ssize(Kafka::get().topic(topic).at(index))};
}

std::optional<std::string_view> Event::key() const { return std::nullopt; }
std::optional<std::string_view> Event::header(const char* /*name*/) const { return std::nullopt; }

struct Cluster::State {};

Cluster::Cluster(const Settings& /*settings*/) {}
Cluster::~Cluster() = default;

void Cluster::create_topic(const std::string& topic, const Properties& /*properties*/,
                           int /*partitions*/) {
  ask_for(topic);
}

Survey Cluster::survey(const std::string& topic) {
  Survey survey{"cluster"};
  for (const auto& records : ask_for(topic)) survey.end_offsets.push_back(std::ssize(records));
  return survey;
}

std::vector<std::int64_t> Cluster::offsets_at(const std::string& topic, WallTime time) {
  std::vector<std::int64_t> offsets;
  for (const auto& records : ask_for(topic)) {
    offsets.push_back(std::ranges::lower_bound(records, time, {}, &Kafka::Record::time) -
                      records.begin());
  }
  return offsets;
}

void Cluster::write(const std::string& topic, std::span<const Letter> letters) {
  ask_for(topic);
  for (const Letter& letter : letters) Kafka::get().append(topic, 0, letter.key);
}

}  // namespace crosstalk::kafka
