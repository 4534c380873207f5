#include "keeper.hpp"

#include <exception>

#include "wins/succession.hpp"

namespace crosstalk::controller {
namespace {

constexpr Duration commit_period = 500ms;
// Two regions that read one topic would otherwise take turns without rest.
constexpr Duration wait_after_losing = 3s;
constexpr std::size_t waiting_entries_max = 32;

// Wherever the book is given the time, since a clock can be off and back between two ticks.
void reach(WallTime& latest_hour, WallTime now) {
  latest_hour = std::max<WallTime>(latest_hour, std::chrono::floor<std::chrono::hours>(now));
}

}  // namespace

struct Keeper::Result {
  std::int64_t generation = 0;
  bool prepared = false;
  std::shared_ptr<const ledger::Parcel> stored;
  ledger::Receipt receipt;
  std::unique_ptr<budget::Book> book;
  std::set<wins::Partition> own_partitions;
  std::optional<bool> has_open_gap;
  std::vector<budget::RegionSpend> news;
  std::exception_ptr failure;
};

void Keeper::Waiters::answer(const ledger::Receipt* receipt) const {
  for (std::size_t index = 0; index < entries.size(); ++index) {
    entries[index](receipt != nullptr ? receipt->outcomes.at(index) : entries::Outcome::unknown);
  }
  for (const auto& done : flushes) done(receipt != nullptr);
}

Keeper::Keeper(Host& host, const Settings& settings, const Leadership& leadership,
               Listener listener)
    : host_{host},
      settings_{settings},
      leadership_{leadership},
      listener_{std::move(listener)},
      commits_{host.metrics.counter("ledger_commits_total", "Transactions that stored spend.")},
      failures_{host.metrics.counter("ledger_failures_total", "Failed attempts to use MySQL.")},
      unstored_rows_{host.metrics.gauge("ledger_unstored_rows", "Rows that wait for MySQL.")},
      ticker_{host.loop},
      ledger_{settings.login, settings.region, settings.zone} {
  ticker_.every(commit_period, [this] { tick(); });
  step();
}

// The book forgets an hour or day once the clock has passed it, so a clock that returns to one
// needs the ledger again.
void Keeper::tick() {
  const WallTime hour = std::chrono::floor<std::chrono::hours>(read_clocks().wall);
  if (std::exchange(hour_, hour) <= hour) return step();
  log::warn("The clock was set back to an earlier hour, so the ledger is read again");
  start_over();
}

void Keeper::want_book() {
  if (book_ || std::exchange(claim_is_due_, true)) return;
  step();
}

void Keeper::start_over() {
  ++generation_;
  not_before_ = {};
  turn_waiters_away();
  drop_book();
  step();
}

void Keeper::drop_book() {
  storing_.reset();
  gaps_ = {};
  if (std::exchange(book_, nullptr)) listener_.on_new_book();
}

bool Keeper::take(const wins::Batch& batch, WallTime now) {
  reach(hour_, now);
  if (!book_->take(batch, now)) return false;
  if (batch.to != batch.from) own_partitions_.insert(batch.partition);
  if (batch.partition.event == wins::Event::win) gaps_.note(batch.gaps.size());
  return true;
}

bool Keeper::inherit(const wins::Partition& partition, WallTime now) {
  if (book_->position(partition) != wins::Position{}) return false;
  std::map<wins::Partition, wins::Position> counted;
  for (const wins::Partition& each : own_partitions_) counted[each] = book_->position(each);
  const std::optional<wins::Position> position = wins::inherited_position(partition, counted);
  return position && take({partition, {}, *position}, now);
}

bool Keeper::has_room(wins::Event event) const {
  // Most of it is kept for wins.
  if (event != wins::Event::win) return book_->unstored_count() <= settings_.unstored_rows_max / 20;
  return outage_.ongoing() || book_->unstored_count() < settings_.unstored_rows_max;
}

void Keeper::enter(entries::Entry entry, std::function<void(entries::Outcome)> done) {
  if (!leadership_.fence() || outage_.ongoing() || next_entries_.size() >= waiting_entries_max) {
    return done(entries::Outcome::unknown);
  }
  next_entries_.push_back(std::move(entry));
  next_waiters_.entries.push_back(std::move(done));
  book_ ? step() : want_book();
}

void Keeper::flush(std::function<void(bool)> done) {
  if (!book_ || claim_is_due_ || outage_.ongoing()) return done(false);
  if (!storing_ && book_->unstored_count() == 0) return done(true);
  next_waiters_.flushes.push_back(std::move(done));
  step();
}

std::optional<std::string> Keeper::problem() const {
  if (outage_.ongoing()) return "The ledger cannot be used. The log has the cause.";
  if (!prepared_) return "The ledger has not been opened yet.";
  if (has_open_gap()) {
    return "Wins are missing from the ledger, so no campaign runs. Run crosstalkctl gaps.";
  }
  return std::nullopt;
}

void Keeper::finish(Task done) {
  on_finished_ = std::move(done);
  not_before_ = {};
  step();
}

void Keeper::step() {
  const Now now = read_clocks();
  reach(hour_, now.wall);
  const std::size_t waiting = book_ ? book_->unstored_count() : 0;
  unstored_rows_.Set(static_cast<double>(waiting + (storing_ ? storing_->changes.size() : 0)));
  if (outage_.ongoing() && waiting >= settings_.unstored_rows_max) give_up_storing();
  if (busy_ || now.steady < not_before_) return;

  const bool has_work = waiting > 0 || !next_waiters_.empty();
  if (on_finished_ && (outage_.ongoing() || !book_ || (!storing_ && !has_work))) {
    turn_waiters_away();
    ticker_.cancel();
    return std::exchange(on_finished_, {})();
  }
  const auto fence = claim_is_due_ ? leadership_.fence() : std::nullopt;
  if (fence || !prepared_ || (!book_ && outage_.ongoing())) {
    return start([this, now, fence](Result& result) {
      ledger_.prepare();
      result.prepared = true;
      if (!fence) return;
      ledger::Claim claim = ledger_.claim(*fence, now.wall);
      result.book = std::make_unique<budget::Book>(claim.snapshot, now.wall, settings_.id_caps,
                                                   settings_.zone);
      result.own_partitions = std::move(claim.own_partitions);
      result.has_open_gap = claim.has_open_gap;
    });
  }
  if (!book_) return;
  if (!storing_ && has_work) {
    storing_ = std::make_shared<ledger::Parcel>(
        ledger::Parcel{book_->take_changes(), std::exchange(next_entries_, {})});
    storing_waiters_ = std::exchange(next_waiters_, {});
  }
  start([this, now, parcel = storing_, awaits_operator = gaps_.is_open()](Result& result) {
    if (parcel) result.receipt = ledger_.store(*parcel, now.wall);
    result.stored = parcel;
    result.news = ledger_.read_news(now.wall);
    if (awaits_operator) result.has_open_gap = ledger_.has_open_gap();
  });
}

void Keeper::start(std::function<void(Result&)> work) {
  busy_ = true;
  worker_.post([this, work = std::move(work), generation = generation_] {
    auto result = std::make_shared<Result>();
    result->generation = generation;
    try {
      work(*result);
    } catch (...) {
      result->failure = std::current_exception();
    }
    host_.loop.post([this, result] { end(*result); });
  });
}

void Keeper::end(Result& result) {
  busy_ = false;
  const Now now = read_clocks();
  reach(hour_, now.wall);
  if (result.generation != generation_) return step();
  prepared_ |= result.prepared;
  if (result.stored) {
    commits_.Increment();
    storing_.reset();
    note_stored(*result.stored, result.receipt, now.wall);
  }
  try {
    // Anything else, such as tables of a newer format, ends the daemon.
    if (result.failure) std::rethrow_exception(result.failure);
    outage_.recovered();
    backoff_.reset();
  } catch (const mysql::Error& failure) {
    failures_.Increment();
    outage_.failed(failure.what());
    not_before_ = now.steady + backoff_.next();
  } catch (const ledger::Superseded& failure) {
    log::error("{}. This one permits nothing until it has read the ledger again.", failure.what());
    outage_.recovered();
    not_before_ = now.steady + wait_after_losing;
    drop_book();
  }

  if (result.failure) turn_waiters_away();

  if (result.book) adopt_book(result);
  for (const budget::RegionSpend& spend : result.news) book_->replace(spend, now.wall);
  if (result.has_open_gap) gaps_.note_stored(0, *result.has_open_gap);
  if (!result.news.empty() || result.has_open_gap == false) listener_.on_news();

  if (on_finished_) not_before_ = {};
  if (on_finished_ || !next_waiters_.empty() || (claim_is_due_ && !result.failure)) step();
}

void Keeper::adopt_book(Result& result) {
  log::info("Read the ledger, and claimed region {}", settings_.region);
  claim_is_due_ = false;
  storing_.reset();
  book_ = std::move(result.book);
  own_partitions_ = std::move(result.own_partitions);
  gaps_ = {};
  gaps_.note_stored(0, result.has_open_gap == true);
  listener_.on_new_book();
}

void Keeper::note_stored(const ledger::Parcel& parcel, const ledger::Receipt& receipt,
                         WallTime now) {
  for (std::size_t index = 0; index < parcel.entries.size(); ++index) {
    if (receipt.outcomes.at(index) != entries::Outcome::booked) continue;
    book_->add_stored(parcel.entries[index].lines, now);
  }
  gaps_.note_stored(parcel.changes.gaps.size(), receipt.has_open_gap);
  if (receipt.stored_positions) book_->resume_counts(*receipt.stored_positions);
  if (!parcel.entries.empty()) listener_.on_news();
  std::exchange(storing_waiters_, {}).answer(&receipt);
}

void Keeper::turn_waiters_away() {
  next_entries_.clear();
  std::exchange(storing_waiters_, {}).answer(nullptr);
  std::exchange(next_waiters_, {}).answer(nullptr);
}

// Kafka is the write-ahead log: a new claim has the consumers count these wins again.
void Keeper::give_up_storing() {
  if (!std::exchange(claim_is_due_, true)) {
    log::warn(
        "Too many rows wait for MySQL. Budgets still hold, and when it is back, the wins "
        "will be read from Kafka again.");
  }
  book_->take_changes();
  storing_.reset();
}

}  // namespace crosstalk::controller
