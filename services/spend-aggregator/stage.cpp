#include "stage.hpp"

#include <algorithm>

namespace crosstalk::aggregator {
namespace {

constexpr int polls_per_turn = 16;  // Then the loop's other work gets a turn.
constexpr Duration tick_period = 250ms;
constexpr Duration retry_delay = 1s;
constexpr Duration checkpoint_period = 5s;  // When there are no results to store.

}  // namespace

Stage::Stage(Host& host, Job job)
    : loop_{host.loop}, job_{std::move(job)}, tally_{host.metrics, job_} {
  host.routes.add("/windows/" + job_.name,
                  {Clearance::full, [this](const http::Request&, const http::Respond& respond) {
                     respond(describe());
                   }});
  join();
}

std::vector<std::string> Stage::problems() const {
  if (fault_.ongoing())
    return {fmt::format("The {} windows wait for Kafka: see the log.", job_.name)};
  if (!placed_) return {fmt::format("The {} windows have no partitions yet.", job_.name)};
  return {};
}

void Stage::join() {
  results_.create_topics([this](const std::string& failure) {
    if (!failure.empty()) {
      fault_.failed(failure);
      return retry_.after(retry_delay, [this] { join(); });
    }
    fault_.recovered();
    reader_.emplace(loop_, job_.kafka, "", std::vector{job_.input.name},
                    kafka::GroupReader::Listener{.on_readable = [this] { read(); },
                                                 .on_assigned =
                                                     [this](const auto& partitions) {
                                                       assigned_ = partitions;
                                                       recall();
                                                     },
                                                 .on_revoked = [this] { forget(); }});
  });
}

void Stage::forget() {
  ++round_;
  retry_.cancel();
  shares_.clear();
  placed_ = storing_ = false;
}

void Stage::recall() {
  forget();
  const auto bookmarks = std::make_shared<kafka::Bookmarks>();
  results_.recall(*reader_, assigned_, bookmarks,
                  [this, bookmarks, round = round_](const std::string& failure) {
                    if (round != round_) return;
                    if (!failure.empty()) return start_over(failure);
                    try {
                      place(*bookmarks);
                    } catch (const std::runtime_error& refusal) {
                      start_over(refusal.what());
                    }
                  });
}

void Stage::place(const kafka::Bookmarks& bookmarks) {
  const SteadyTime now = read_clocks().steady;
  std::map<kafka::Partition, std::int64_t> offsets;
  for (const auto& [partition, bookmark] : bookmarks) {
    // An offset without a checkpoint was set by an operator.
    const auto stored = windows::Checkpoint::parse(bookmark.note)
                            .value_or(windows::Checkpoint{job_.rules.size, bookmark.offset});
    offsets[partition] = stored.replay_from();
    shares_.emplace(partition.index,
                    Share{{job_.rules, stored}, stored, stored.replay_from(), false, now, now});
  }
  reader_->read_from(offsets);
  placed_ = true;
  log::info("Summing {} partition(s) of {}", offsets.size(), job_.input.name);
  // Only a stored transaction shows that a fault is over.
  if (fault_.ongoing()) shares_.empty() ? fault_.recovered() : store(true);
}

void Stage::start_over(std::string_view cause) {
  fault_.failed(cause);
  forget();
  reader_->read_from({});
  retry_.after(retry_delay, [this] { recall(); });
}

void Stage::read() {
  for (int turn = 0; turn < polls_per_turn; ++turn) {
    const std::span<const kafka::Event> events = reader_->poll();
    if (events.empty()) return tally_.publish(read_clocks().steady);
    if (!std::exchange(is_busy_, true)) ticker_.after(tick_period, [this] { tick(); });
    const Now now = read_clocks();
    auto share = shares_.end();
    for (const kafka::Event& event : events) {
      if (share == shares_.end() || share->first != event.partition) {
        share = shares_.find(event.partition);
      }
      if (share != shares_.end()) take(share->second, event, now);
    }
  }
  next_read_.after(0ms, [this] { read(); });
}

void Stage::take(Share& share, const kafka::Event& event, Now now) {
  if (const std::int64_t expected = std::exchange(share.expected_offset, -1); expected >= 0) {
    const std::int64_t first = reader_->extent(job_.input.name, event.partition).first;
    if (first > expected) tally_.note_lost(event.partition, expected, first);
  }
  share.at_end = event.is_end;
  if (event.is_end) return share.tumbler.reach(event.offset);
  if (std::exchange(share.last_offset, event.offset) >= event.offset) {
    log::warn("Partition {} of {} was made anew or lost its tail. It is summed from offset {}",
              event.partition, job_.input.name, event.offset);
    share.stored = {};
  }
  share.heard_at = now.steady;
  const std::optional<windows::Fact> fact = job_.format->read(event);
  tally_.add(share.tumbler.add(event.offset, event.time, fact ? &*fact : nullptr, now.wall), event);
}

void Stage::tick() {
  const Now now = read_clocks();
  tally_.publish(now.steady);
  bool has_results = false;
  bool awaits_clock = false;
  for (auto& [index, share] : shares_) {
    const bool is_idle = job_.idle_close && now.steady - share.heard_at >= *job_.idle_close;
    // Late records alone can keep a partition busy, and they do not move stream time.
    const bool is_overdue =
        job_.rules.keeps_all && now.steady - share.closed_at >= 2 * job_.rules.size;
    if (share.at_end && (is_idle || is_overdue)) share.tumbler.close_by_clock(now.wall);
    if (share.tumbler.has_closed() || share.tumbler.open().empty()) share.closed_at = now.steady;
    has_results |= share.tumbler.has_closed();
    awaits_clock |= job_.idle_close && !share.tumbler.open().empty();
  }
  if (has_results || now.steady - stored_at_ >= checkpoint_period) store(false);
  // Results would pile up behind a transaction that hangs.
  reader_->set_paused(storing_ && now.steady - stored_at_ >= 4 * tick_period);
  is_busy_ = storing_ || awaits_clock;
  ticker_.after(is_busy_ ? tick_period : checkpoint_period, [this] { tick(); });
}

void Stage::store(bool even_unchanged) {
  if (storing_) return;
  stored_at_ = read_clocks().steady;
  std::vector<windows::Window> closed;
  kafka::Bookmarks bookmarks;
  std::vector<kafka::Partition> marked;
  for (auto& [index, share] : shares_) {
    windows::Checkpoint checkpoint = share.tumbler.checkpoint();
    const bool is_new = checkpoint != share.stored && checkpoint.position > 0;
    if (!is_new && !even_unchanged) continue;
    for (windows::Window& window : share.tumbler.take_closed()) {
      if (window.cut_short) tally_.note_cut_short(window);
      closed.push_back(std::move(window));
    }
    bookmarks[{job_.input.name, index}] = {std::max<std::int64_t>(0, checkpoint.replay_from()),
                                           checkpoint.text()};
    if (share.stored.position > 0) marked.push_back({job_.input.name, index});
    share.stored = std::move(checkpoint);
  }
  if (bookmarks.empty()) return;
  storing_ = true;
  const std::size_t count = closed.size();
  results_.store(*reader_, std::move(closed), std::move(bookmarks), std::move(marked),
                 [this, count, round = round_](const std::string& failure) {
                   if (failure.empty()) tally_.note_stored(count);
                   if (round != round_) return;
                   storing_ = false;
                   failure.empty() ? fault_.recovered() : start_over(failure);
                 });
}

http::Response Stage::describe() const {
  std::map<std::int32_t, const windows::Tumbler*> tumblers;
  for (const auto& [index, share] : shares_) tumblers[index] = &share.tumbler;
  return {.body = describe_open_windows(job_, tumblers)};
}

}  // namespace crosstalk::aggregator
