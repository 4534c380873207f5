#include "ad_group_keeper.hpp"

namespace crosstalk::controller {
namespace {

constexpr Duration commit_period = 500ms;
constexpr Duration wait_after_losing = 3s;

void answer(const std::vector<AdGroupKeeper::Done>& waiters, bool succeeded) {
  for (const auto& done : waiters) done(succeeded);
}

}  // namespace

AdGroupKeeper::AdGroupKeeper(Host& host, const Settings& settings, const Leadership& leadership,
                             Listener listener)
    : settings_{settings},
      leadership_{leadership},
      listener_{std::move(listener)},
      failures_{host.metrics.counter("ad_group_failures_total",
                                     "Failed attempts to use MySQL for ad groups.")},
      ticker_{host.loop},
      claim_{settings.region},
      database_{host.loop, settings.login} {
  ticker_.every(commit_period, [this] { tick(); });
}

// An account forgets a day once the clock has passed it, so a clock that returns to one needs the
// ledger again.
void AdGroupKeeper::tick() {
  const WallTime day = today();
  if (std::exchange(day_, day) <= day || (bank_ && bank_->groups().empty())) return step();
  log::warn("The clock was set back to an earlier day, so the ad groups are read again");
  start_over();
}

WallTime AdGroupKeeper::today() const {
  return budget::Periods::at(read_clocks().wall, settings_.zone).day;
}

void AdGroupKeeper::want_bank(Done done) {
  if (done && (bank_ || outage_.ongoing())) {
    done(bank_ != nullptr);
  } else if (done) {
    waiting_.push_back(std::move(done));
  }
  if (bank_) return;
  claim_is_due_ = true;
  step();
}

void AdGroupKeeper::start_over() {
  ++generation_;
  not_before_ = {};
  drop_bank();
  step();
}

void AdGroupKeeper::drop_bank() {
  storing_.reset();
  trail_.clear();
  gaps_.clear();
  gap_state_ = {};
  if (std::exchange(bank_, nullptr)) listener_.on_new_bank();
  answer(std::exchange(waiting_, {}), false);
}

void AdGroupKeeper::note_gaps(const wins::Batch& batch) {
  for (const wins::Gap& gap : batch.gaps) gaps_.emplace_back(batch.partition, gap);
  gap_state_.note(batch.gaps.size());
}

void AdGroupKeeper::note_change() {
  day_ = std::max(day_, today());  // A clock can be off and back between two ticks.
  listener_.on_change();
  if (bank_->changes_are_urgent()) step();
}

void AdGroupKeeper::flush(std::optional<audit::Entry> record, Done done) {
  if (record) trail_.push_back(*std::move(record));
  waiting_.push_back(std::move(done));
  listener_.on_change();
  step();
}

void AdGroupKeeper::step() {
  if (database_.pending() > 0 || read_clocks().steady < not_before_) return;
  if (!bank_ && claim_is_due_ && leadership_.fence()) claim();
  if (bank_ && (storing_ || bank_->has_changes() || !waiting_.empty() || gap_state_.is_open()))
    store();
}

void AdGroupKeeper::claim() {
  const auto stored = std::make_shared<ad_groups::Records>();
  claim_.fence = leadership_.fence().value();
  day_ = std::max(day_, today());
  database_.run(
      [this, stored, day_start = today()](mysql::Connection& connection) {
        *stored = ledger::claim_ad_groups(connection, claim_, day_start);
      },
      [this, stored, generation = generation_](const mysql::Background::Fault& fault) {
        if (generation != generation_) return step();
        if (!end(fault)) return;
        claim_is_due_ = false;
        bank_ = std::make_unique<ad_groups::Bank>(settings_.ad_groups.rules, std::move(*stored),
                                                  read_clocks());
        gap_state_.note_stored(0, claim_.has_open_gap);
        listener_.on_new_bank();
        answer(std::exchange(waiting_, {}), true);
      });
}

void AdGroupKeeper::store() {
  std::vector<Done> waiters;
  if (!storing_) {
    storing_ = std::make_shared<ledger::AdGroupParcel>(ledger::AdGroupParcel{
        bank_->take_changes(), std::exchange(trail_, {}), std::exchange(gaps_, {})});
    waiters = std::exchange(waiting_, {});
  }
  const auto holds = std::make_shared<bool>(false);
  database_.run(
      [this, holds, parcel = storing_](mysql::Connection& connection) {
        *holds = ledger::store_ad_groups(connection, claim_, *parcel);
      },
      [this, holds, waiters, generation = generation_](const mysql::Background::Fault& fault) {
        if (generation != generation_ || !end(fault)) return answer(waiters, false);
        const auto parcel = std::exchange(storing_, {});
        if (*holds) {
          bank_->note_stored(parcel->changes);
          gap_state_.note_stored(parcel->gaps.size(), claim_.has_open_gap);
          listener_.on_change();
          if (bank_->changes_are_urgent() || !waiting_.empty()) step();
        } else {
          log::error(
              "Another budget-controller has taken over the ad groups, or their tables were "
              "restored. This one grants nothing until it has read them again.");
          not_before_ = read_clocks().steady + wait_after_losing;
          drop_bank();
        }
        answer(waiters, *holds);
      });
}

bool AdGroupKeeper::end(const mysql::Background::Fault& fault) {
  if (!fault) {
    outage_.recovered();
    backoff_.reset();
    return true;
  }
  failures_.Increment();
  outage_.failed(*fault);
  not_before_ = read_clocks().steady + backoff_.next();
  answer(std::exchange(waiting_, {}), false);
  return false;
}

}  // namespace crosstalk::controller
