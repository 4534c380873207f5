#include "logger/feed.hpp"

#include <algorithm>

#include "log/log.hpp"

namespace crosstalk::logger {
namespace {

using log_lines::Cursor;

constexpr std::string_view note_prefix = "v1 ";  // In a group's offsets.
const std::string storing = "store its positions";

kafka::Settings for_reading(kafka::Settings settings, const std::string& group) {
  settings.properties["group.id"] = group;
  // Most topics have one partition, and by ranges one logger would get them all.
  settings.properties["partition.assignment.strategy"] = "roundrobin";
  settings.properties.insert({{"fetch.wait.max.ms", "200"}, {"heartbeat.interval.ms", "1000"}});
  return settings;
}

std::string group_of(const Settings& settings, const Tally& tally, PositionStore* store) {
  return settings.group + "-" + tally.name() + (store == nullptr ? "" : "-" + store->crew());
}

log_lines::Position position_in(const kafka::Bookmark& bookmark) {
  if (bookmark.offset < 0) return {};
  const bool is_ours = bookmark.note.starts_with(note_prefix);
  return log_lines::position_of(bookmark.offset,
                                is_ours ? bookmark.note.substr(note_prefix.size()) : "");
}

kafka::Bookmark bookmark_of(const log_lines::Position& position) {
  return {position.last.next, fmt::format("{}{}", note_prefix, note_of(position))};
}

std::string failure_of(const Task& call) try {
  call();
  return "";
} catch (const std::runtime_error& failure) {
  return failure.what();
}

}  // namespace

Feed::Feed(Loop& loop, const Settings& settings, const std::vector<std::string>& topics,
           PositionStore* store, Tally& tally, Listener listener)
    : store_{store},
      tally_{tally},
      listener_{std::move(listener)},
      values_are_fields_{settings.topics_hold_fields},
      reader_{loop,
              for_reading(settings.kafka, group_of(settings, tally, store)),
              settings.group,
              topics,
              {.on_readable = listener_.on_readable,
               .on_assigned =
                   [this](const std::vector<kafka::Partition>& partitions) {
                     assigned_ = partitions;
                     load_due_ = true;
                   },
               .on_revoked =
                   [this] {
                     assigned_.clear();
                     cursors_.clear();
                     load_due_ = true;
                     tally_.set_problem(storing, "");
                   },
               .on_revoking = listener_.on_revoking}} {}

bool Feed::read() {
  if (load_due_ && !held_) load();
  if (seek_due_) seek();
  const std::span<const kafka::Event> events = reader_.poll();
  if (held_) return !events.empty();
  if (load_due_) return true;

  if (events.empty()) return false;

  const WallTime now = read_clocks().wall;
  auto current = cursors_.end();
  for (const kafka::Event& event : events) {
    const std::string_view topic = event.topic();
    if (current == cursors_.end() || current->first.second != event.partition ||
        current->first.first != topic) {
      current = cursors_.find({std::string{topic}, event.partition});
    }
    if (current != cursors_.end() && !follow(event, topic, current->second, now)) {
      seek_due_ = true;
      break;
    }
  }
  return true;
}

bool Feed::follow(const kafka::Event& event, std::string_view topic, Cursor& cursor, WallTime now) {
  log_lines::Origin origin{event.partition, event.offset, event.time, event.key()};
  if (event.value.data() != nullptr) origin.value = event.value;
  const std::int64_t expected = cursor.move().to.last.next;
  const WallTime time = event.time > WallTime{} ? std::min(event.time, now) : now;
  const Cursor::Verdict verdict =
      event.is_end ? cursor.on_end(event.offset)
                   : cursor.on_record(event.offset, fingerprint_of(origin), time);
  if (verdict == Cursor::Verdict::made_anew) {
    made_anew_.emplace(topic, event.partition);
    log::warn(
        "Partition {} of {} has none of the records that were read, so it was made anew. The "
        "output {} reads it from the start",
        event.partition, topic, tally_.name());
    tally_.counter("partitions_made_anew_total", "Partitions read from the start again.")
        .Increment();
  }
  if (verdict == Cursor::Verdict::cut_short) {
    log::warn("Partition {} of {} has lost its tail. The output {} goes on at its first new record",
              event.partition, topic, tally_.name());
    tally_.counter("partitions_cut_short_total", "Partitions that lost their tail.").Increment();
    return true;
  }
  if (verdict != Cursor::Verdict::take) return verdict == Cursor::Verdict::skip;

  // Compaction and transactions leave gaps too, but not before the oldest record.
  if (expected > 0 && event.offset > expected) {
    const std::int64_t oldest = reader_.extent(std::string{topic}, event.partition).first;
    if (const std::int64_t lost = std::min(oldest, event.offset) - expected; lost > 0) {
      tally_.dropped("expired", fmt::format("Kafka removed them from {} unread", topic), lost);
    }
  }
  Record record{topic, event.value, now, &origin};
  if (values_are_fields_ ? log_lines::joined_needs_escapes(event.value)
                         : log_lines::needs_escapes(event.value)) {
    escaped_.clear();
    values_are_fields_ ? log_lines::append_joined(escaped_, event.value)
                       : log_lines::append_escaped(escaped_, event.value);
    record.fields = escaped_;
  }
  listener_.on_record(record);
  return true;
}

void Feed::load() {
  cursors_.clear();
  made_anew_.clear();
  log_lines::Positions stored;
  if (store_ != nullptr) {
    stored = store_->rewind();
    // The group may be a new one, and restore_bookmarks() would then have all read twice.
    kafka::Bookmarks mirror;
    for (const kafka::Partition& each : assigned_) {
      mirror[each] = bookmark_of(stored[{each.topic, each.index}]);
    }
    failure_of([&] { reader_.commit(mirror); });
  } else {
    for (const auto& [partition, bookmark] : reader_.committed(assigned_)) {
      stored[{partition.topic, partition.index}] = position_in(bookmark);
    }
  }
  for (const auto& [topic, index] : assigned_) {
    cursors_.emplace(log_lines::Partition{topic, index}, stored[{topic, index}]);
  }
  load_due_ = false;
  seek_due_ = true;
}

void Feed::seek() {
  std::map<kafka::Partition, std::int64_t> offsets;
  for (auto& [partition, cursor] : cursors_) {
    if (!held_) offsets[{partition.first, partition.second}] = cursor.start();
  }
  if (!assigned_.empty()) reader_.read_from(offsets);
  seek_due_ = false;
}

void Feed::hold(bool held) {
  if (std::exchange(held_, held) != held) seek_due_ = true;
}

void Feed::commit() {
  if (load_due_) return load();
  log_lines::Moves moves;
  for (const auto& [partition, cursor] : cursors_) {
    if (cursor.move().from != cursor.move().to) moves[partition] = cursor.move();
  }
  if (moves.empty()) return;

  bool is_doubted = false;
  std::string problem = failure_of([&] { is_doubted = restore_bookmarks(moves); });
  if (is_doubted || (store_ != nullptr && !store_->commit(moves))) {
    cursors_.clear();
    load_due_ = true;
    return;
  }
  kafka::Bookmarks bookmarks;
  for (const auto& [partition, move] : moves) {
    bookmarks[{partition.first, partition.second}] = bookmark_of(move.to);
  }
  // A failure stops nothing: the next commit makes up for it, or else records are repeated.
  if (problem.empty()) problem = failure_of([&] { reader_.commit(bookmarks); });
  if (store_ != nullptr || problem.empty()) on_stored();
  if (store_ == nullptr) tally_.set_problem(storing, problem);
}

// A topic that is made anew and outgrows the old one between two fetches gives a reader no error.
// But Kafka drops a group's offsets with their topic, which is a reason to check the last record.
bool Feed::restore_bookmarks(const log_lines::Moves& moves) {
  std::vector<kafka::Partition> marked;
  for (const auto& [partition, move] : moves) {
    if (move.from.last.next > 0 && !made_anew_.contains(partition)) {
      marked.push_back({partition.first, partition.second});
    }
  }
  kafka::Bookmarks lost;
  for (const auto& [partition, bookmark] : reader_.committed(marked)) {
    if (bookmark.offset >= 0) continue;
    lost[partition] = bookmark_of(moves.at({partition.topic, partition.index}).from);
  }
  reader_.commit(lost);
  return !lost.empty();
}

void Feed::on_stored() {
  for (auto& [partition, cursor] : cursors_) cursor.on_stored();
  made_anew_.clear();
}

void Feed::report() {
  // Seldom, since it waits during an outage, and records from elsewhere wait with it.
  if (const SteadyTime now = read_clocks().steady; now >= probe_due_) {
    const bool was_reached = std::exchange(reaches_brokers_, reader_.reaches_brokers());
    // The log that comes back may be another, and as long as ours: check the last record then.
    if (was_reached && !reaches_brokers_) seek_due_ = true;
    tally_.set_problem("read Kafka", reaches_brokers_ ? "" : "No broker answers");
    probe_due_ = now + 2s;
  }
  std::map<log_lines::Partition, PartitionState> partitions;
  for (const auto& [partition, cursor] : cursors_) {
    partitions[partition] = {cursor.move().from.last.next,
                             reader_.extent(partition.first, partition.second).end};
  }
  tally_.set_partitions(std::move(partitions));
}

}  // namespace crosstalk::logger
